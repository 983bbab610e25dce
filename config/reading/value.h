/* Reading one value of each type into its field. An error reads on from the key's name:
 * "must be a whole number from 1 to 100". */
#pragma once

#include "config/config.h"
#include "config/toml/document.h"

struct key;

struct value {
    const struct element *element;
    const struct key *key; /* with the field's size and range */
    const char *file;      /* that it stands in; "" for a flag */
};

/* Checks the value, and stores it in `field`, whose type stands beside each reader below. */
typedef bool value_reader(void *field, const struct value *value, struct error *error);

value_reader value_text, value_password, value_path, value_socket; /* char[] */
value_reader value_name;                                           /* char[], in lower case */
value_reader value_secret_file;                                    /* char[]: the file's contents */
value_reader value_whole;                                          /* unsigned */
value_reader value_real;                                           /* double, of seconds */
value_reader value_number;                                         /* double, of no unit */
value_reader value_boolean;                                        /* bool */
value_reader value_choice;                                         /* enum choice */
value_reader value_word;                                           /* the enum of `key->words` */
value_reader value_word_set;              /* unsigned: a bit for each of `key->words` */
value_reader value_host_names;            /* struct host_names */
value_reader value_hours;                 /* struct hours */
value_reader value_pool_url, value_proxy; /* struct url */
value_reader value_listen_address;        /* struct listen_address */
value_reader value_fingerprint;           /* struct fingerprint */
value_reader value_suggestion;            /* struct suggestion */
value_reader value_gpu;                   /* struct gpu_name */
value_reader value_gpus;                  /* struct gpu_selection */

/* Tells whether both are written alike. Only the driver knows whether an index and a UUID are the
 * same card. */
bool value_same_gpu(const struct gpu_name *a, const struct gpu_name *b);

/* Reads the URL of a SOCKS5 proxy. */
bool value_read_proxy(struct url *url, const char *text, struct error *error);

/* Fails unless a Unix socket can have this path. */
bool value_fits_socket(const char *path, struct error *error);
