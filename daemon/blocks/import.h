/* Imports the files that releases kept before there was a database, which are formats 1 and 2.
 * Nothing else knows of them. Everything here blocks. */
#pragma once

#include "daemon/base/database/database_file.h"

/* Is a database's `prepare`. It imports the folder's old files in one transaction, and then renames
 * them. If it fails, they stay as they are for the next start. */
bool import_old_files(struct database_file *file, struct error *notice);

/* Opens a folder's database only to read it. If old files await their import, it opens a temporary
 * copy with them imported, and `notice` tells of what was passed over. Otherwise that is "". */
bool import_open_to_read(struct database_file *file, const char *state_dir, struct error *notice);
