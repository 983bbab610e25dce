#include "daemon/commands/options.h"

#include "common/memory.h"
#include "common/text/text.h"
#include "common/text/units.h"
#include "daemon/commands/flags.h"
#include "daemon/commands/foreign_flags.h"

#include <ctype.h>
#include <getopt.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum {
    MAX_COUNT = 1000000000, /* fits every integer type that a count is passed on in */
    OPERAND = 1,            /* getopt's result for an argument that is no flag */
    FIRST_LONG = 256,       /* the results for long names come after those for letters */
};

struct parser {
    struct options *out;
    const struct command *command;
    char *const *originals; /* as /proc shows them; getopt reads out->arguments */
    int count;
    struct option *long_names;
    char letters[3 * 128];
};

/* A flag, with the one of its names that was typed. */
struct named_flag {
    const struct flag_entry *entry;
    const char *name;
};

static struct named_flag flag_at(size_t place)
{
    const struct flag_entry *entry = &flags_table[place / FLAG_MAX_NAMES];
    return (struct named_flag){entry, entry->names[place % FLAG_MAX_NAMES]};
}

static bool is_offered(const struct parser *parser, struct named_flag flag)
{
    return flag.name && (parser->command->flags & flag.entry->group);
}

static const struct foreign_flag *find_foreign(const struct parser *parser, const char *name)
{
    return parser->command->flags & FLAG_DAEMON ? foreign_flags_find(name) : NULL;
}

static void describe_to_getopt(struct parser *parser)
{
    /* "-" keeps the arguments in their order, and ":" tells a missing value from a wrong name. */
    char *letter = stpcpy(parser->letters, "-:");
    struct option *next = parser->long_names =
        memory_new((flags_count * FLAG_MAX_NAMES + 1) * sizeof *next);
    for (size_t place = 0; place < flags_count * FLAG_MAX_NAMES; place++) {
        struct named_flag flag = flag_at(place);
        if (!is_offered(parser, flag))
            continue;
        int takes = flag.entry->value ? required_argument : no_argument;
        if (flag.name[1] == '-')
            *next++ = (struct option){flag.name + 2, takes, NULL, FIRST_LONG + (int)place};
        else
            letter = stpcpy(stpcpy(letter, flag.name + 1), flag.entry->value ? ":" : "");
    }
    for (char name[] = "-A"; name[1] <= 'z'; name[1]++)
        if (find_foreign(parser, name))
            letter = stpcpy(stpcpy(letter, name + 1), "::");
}

/* Returns the flag of this name, with a name of NULL if there is none. */
static struct named_flag find_flag(const struct parser *parser, const char *name)
{
    for (size_t place = 0; place < flags_count * FLAG_MAX_NAMES; place++) {
        struct named_flag flag = flag_at(place);
        if (is_offered(parser, flag) && strcmp(flag.name, name) == 0)
            return flag;
    }
    return (struct named_flag){0};
}

static bool explain_unknown(const struct parser *parser, const char *argument, struct error *error)
{
    /* Only the name is quoted: what follows an "=" or a letter may be a password. */
    char name[48];
    text_sanitize(name, sizeof name, argument, argument[1] == '-' ? strcspn(argument, "=") : 2);
    struct text_guess guess = {.word = name};
    for (size_t place = 0; place < flags_count * FLAG_MAX_NAMES; place++) {
        struct named_flag flag = flag_at(place);
        if (is_offered(parser, flag) && flag.name[1] == '-')
            text_guess_offer(&guess, flag.name);
    }
    if (guess.best)
        return error_set(error, "unknown flag \"%s\"; did you mean \"%s\"?", name, guess.best);
    return error_set(error, "unknown flag \"%s\"", name);
}

/* Overwrites the end of the argument that getopt has just read, from `secret` on. */
static void hide(const struct parser *parser, const char *secret)
{
    char *original = parser->originals[optind - 1];
    memset(original + strlen(original) - strlen(secret), '*', strlen(secret));
}

static bool add_setting(struct parser *parser, struct config_setting setting, struct error *error)
{
    struct config_overrides *overrides = &parser->out->config;
    if (overrides->count == CONFIG_MAX_SETTINGS)
        return error_set(error, "there are more than %d flags; use a file", CONFIG_MAX_SETTINGS);
    overrides->settings[overrides->count++] = setting;
    bool is_url = strcmp(setting.key, "url") == 0 || strcmp(setting.key, "proxy") == 0;
    if (strcmp(setting.key, "password") == 0 || strcmp(setting.key, "notify.url") == 0 ||
        (is_url && url_has_secret(setting.text)))
        hide(parser, setting.text);
    return true;
}

/* The flags of pools and webhooks may repeat, for further ones. Of -q and -D, the last counts. */
static bool set_key(struct parser *parser, struct named_flag flag, const char *value,
                    struct error *error)
{
    struct config_overrides *overrides = &parser->out->config;
    struct config_setting setting = {flag.name, flag.entry->key,
                                     flag.entry->value ? value : flag.entry->fixed};
    for (size_t i = 0; i < overrides->count && !(flag.entry->group & (FLAG_POOL | FLAG_NOTIFY));
         i++) {
        if (strcmp(overrides->settings[i].key, setting.key) == 0) {
            overrides->settings[i] = setting;
            return !flag.entry->value || error_set(error, "%s is given twice", flag.name);
        }
    }
    return add_setting(parser, setting, error);
}

static bool add_userpass(struct parser *parser, const char *name, char *value, struct error *error)
{
    char *colon = strchr(value, ':');
    if (!colon)
        return error_set(error, "%s takes USER:PASS, with a colon; or use --user alone", name);
    *colon = '\0';
    return add_setting(parser, (struct config_setting){name, "user", value}, error) &&
           add_setting(parser, (struct config_setting){name, "password", colon + 1}, error);
}

static bool check_algorithm(const char *value, struct error *error)
{
    static const char *const names[] = {
        /* Pools and miners use each of these for Bitcoin's double SHA-256. */
        "sha256d", "sha256", "sha-256d", "sha-256", "sha256asicboost", "bitcoin",
        /* In bfgminer, the flag chooses among its ways to compute that on a CPU. */
        "auto", "fastauto", "c", "4way", "via", "cryptopp", "cryptopp_asm32", "sse2_32", "sse2_64",
        "sse4_64", "altivec_4way"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (strcasecmp(value, names[i]) == 0)
            return true;
    return error_set(error, "hashwarp mines only sha256d; \"%.32s\" needs another miner", value);
}

static bool set_flag(struct parser *parser, struct named_flag flag, char *value,
                     struct error *error)
{
    const struct flag_entry *entry = flag.entry;
    void *field = (char *)parser->out + entry->offset;
    switch (entry->kind) {
    case FLAG_KIND_SWITCH:
        *(bool *)field = true;
        return true;
    case FLAG_KIND_TEXT:
        if (*(const char **)field)
            return error_set(error, "%s is given twice", flag.name);
        *(const char **)field = value;
        return true;
    case FLAG_KIND_COUNT:
        return (text_to_unsigned(field, value, MAX_COUNT) && *(unsigned long *)field) ||
               error_set(error, "%s takes a whole number from 1 to %d, not \"%s\"", flag.name,
                         MAX_COUNT, value);
    case FLAG_KIND_DURATION:
        return units_read_duration(field, value) ||
               error_set(error,
                         "%s takes a time of up to a year, such as 90 (seconds), 15m, 1h30m or 2d, "
                         "not \"%s\"",
                         flag.name, value);
    case FLAG_KIND_SETTING:
        return set_key(parser, flag, value, error);
    case FLAG_KIND_USERPASS:
        return add_userpass(parser, flag.name, value, error);
    case FLAG_KIND_ALGORITHM:
        break;
    }
    return check_algorithm(value, error);
}

static bool lacks_value(struct named_flag flag, struct error *error)
{
    return error_set(error, "%s needs a value: %s %s", flag.name, flag.name, flag.entry->value);
}

/* `name` must outlast the options. `value` is what was joined to the flag, or NULL. */
static bool take_foreign(struct parser *parser, const struct foreign_flag *foreign,
                         const char *name, char *value, struct error *error)
{
    if (foreign->kind == FOREIGN_REFUSED)
        return error_set(error, "%s does not apply: %s", name, foreign->text);
    /* Miners disagree on which flags take a value. But `run` has no operands, so a next argument
     * that is not a flag can only be one. */
    char *next = parser->out->arguments[optind];
    if (!value && next && (next[0] != '-' || isdigit((unsigned char)next[1])) &&
        !options_has_typographic_dash(next))
        value = parser->out->arguments[optind++];
    if (foreign->kind == FOREIGN_IGNORED) {
        command_fail(EXIT_DONE, "%s is ignored: %s", name, foreign->text);
        return true;
    }
    struct named_flag flag = {find_flag(parser, foreign->text).entry, name};
    if (!flag.entry)
        return explain_unknown(parser, name, error);
    if (!value && flag.entry->value)
        return lacks_value(flag, error);
    if (value && !flag.entry->value)
        return error_set(error, "%s takes no value", name);
    return set_flag(parser, flag, value ? value : (char[]){""}, error);
}

bool options_has_typographic_dash(const char *argument)
{
    return strncmp(argument, "\u2013", 3) == 0 || strncmp(argument, "\u2014", 3) == 0;
}

static bool add_operand(struct parser *parser, int index, struct error *error)
{
    struct options *out = parser->out;
    const char *operand = out->arguments[index];
    if (options_has_typographic_dash(operand))
        return error_set(error, "argument %d starts with a typographic dash; type \"-\" or \"--\"",
                         index);
    if (out->operand_count == parser->command->max_operands)
        return error_set(error,
                         "argument %d is one too many; a command comes before its flags, a long "
                         "flag has two dashes, and a value with spaces needs quotes",
                         index);
    out->operands[out->operand_count++] = operand;
    return true;
}

static bool take_flag(struct parser *parser, int result, const char *argument, struct error *error)
{
    int code = result == '?' || result == ':' ? optopt : result;
    const char letter[] = {'-', (char)code, '\0'};
    struct named_flag flag =
        code >= FIRST_LONG ? flag_at((size_t)(code - FIRST_LONG)) : find_flag(parser, letter);
    const struct foreign_flag *foreign = flag.name ? NULL : find_foreign(parser, letter);
    if (foreign) /* No letter is a synonym, so its name is not kept. */
        return take_foreign(parser, foreign, letter, optarg, error);
    if (!flag.name)
        return explain_unknown(parser, argument[1] == '-' ? argument : letter, error);
    if (result == '?')
        return error_set(error, "%s takes no value", flag.name);
    /* A long flag in the place of the value means that the value was left out. */
    if (result == ':' ||
        (optarg == parser->out->arguments[optind - 1] && strncmp(optarg, "--", 2) == 0))
        return lacks_value(flag, error);
    return set_flag(parser, flag, optarg, error);
}

/* Other miners' long flags are kept from getopt, where they would make the short forms of ours
 * ambiguous. If `argument` is one, this cuts its value off and returns its entry. */
static const struct foreign_flag *split_foreign(const struct parser *parser, char *argument,
                                                char **value)
{
    if (strncmp(argument, "--", 2) != 0)
        return NULL;
    char *joint = strchr(argument, '=');
    if (joint)
        *joint = '\0';
    const struct foreign_flag *foreign = find_foreign(parser, argument);
    if (joint && !foreign)
        *joint = '=';
    *value = joint ? joint + 1 : NULL;
    return foreign;
}

static bool read_arguments(struct parser *parser, struct error *error)
{
    char **arguments = parser->out->arguments;
    optind = 0; /* With no argument to read, this call only resets getopt. */
    (void)getopt(1, arguments, parser->letters);
    while (optind < parser->count) {
        char *argument = arguments[optind], *value;
        const struct foreign_flag *foreign = split_foreign(parser, argument, &value);
        if (foreign) {
            optind++;
            if (!take_foreign(parser, foreign, argument, value, error))
                return false;
            continue;
        }
        int result =
            getopt_long(parser->count, arguments, parser->letters, parser->long_names, NULL);
        if (result == -1)
            break;
        if (!(result == OPERAND ? add_operand(parser, optind - 1, error)
                                : take_flag(parser, result, argument, error)))
            return false;
    }
    for (; optind < parser->count; optind++)
        if (!add_operand(parser, optind, error))
            return false;
    return parser->out->operand_count >= parser->command->min_operands ||
           error_set(error, "%s is missing", parser->command->operands);
}

/* Lists of arguments in YAML and JSON often hold "--flag value" as one item. */
static char **copy_arguments(char *const *arguments, int count)
{
    char **copies = memory_new(((size_t)count + 1) * sizeof *copies);
    bool are_flags = true;
    for (int i = 0; i < count; i++) {
        copies[i] = memory_format("%s", arguments[i]);
        are_flags &= strcmp(copies[i], "--") != 0;
        char *joint = strpbrk(copies[i], "= ");
        if (are_flags && joint && strncmp(copies[i], "--", 2) == 0)
            *joint = '=';
    }
    return copies;
}

bool options_parse(struct options *out, const struct command *command, char *const *arguments,
                   struct error *error)
{
    struct parser parser = {.out = out, .command = command, .originals = arguments};
    while (arguments[parser.count])
        parser.count++;
    *out = (struct options){.arguments = copy_arguments(arguments, parser.count)};
    describe_to_getopt(&parser);
    bool parsed = read_arguments(&parser, error);
    free(parser.long_names);
    return parsed;
}

void options_free(struct options *options)
{
    for (char **argument = options->arguments; *argument; argument++)
        free(*argument);
    free(options->arguments);
}
