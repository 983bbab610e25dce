/* /blocks.json: pages of found blocks. A thread of its own reads them from the database through a
 * connection of its own, so a search holds up neither the loop nor the saving of a block. */
#pragma once

#include "daemon/base/net/http.h"

/* Returns a searcher that answers through `server`. It copies `state_dir`. */
struct block_search *block_search_open(uv_loop_t *loop, struct http_server *server,
                                       const char *state_dir);

/* Answers as an http_site does: later, unless the request is refused. */
struct http_reply block_search_answer(struct block_search *search,
                                      const struct http_request *request, FILE *body);

/* Nothing is answered after this. The memory goes once the searches under way have ended. */
void block_search_close(struct block_search *search);
