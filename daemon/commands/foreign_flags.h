/* The flags of ccminer, cpuminer, cpuminer-opt, cgminer and bfgminer that `run` does not list in
 * its help. Each of them works under another name, is ignored with a note, or is refused with
 * advice. */
#pragma once

enum foreign_kind {
    FOREIGN_SYNONYM, /* `text` is our flag that does the same */
    FOREIGN_IGNORED, /* it is harmless to leave out, and `text` says why */
    FOREIGN_REFUSED, /* it asks for something that would not happen, and `text` says what to use */
};

struct foreign_flag {
    enum foreign_kind kind;
    const char *names; /* separated by spaces; a last * stands for any ending */
    const char *text;
};

/* Returns the entry for a name such as "-r" or "--retries", or NULL. */
const struct foreign_flag *foreign_flags_find(const char *name);
