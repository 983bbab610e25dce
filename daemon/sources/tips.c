#include "daemon/sources/tips.h"

#include "common/text/text.h"

#include <string.h>

enum {
    /* One retarget changes the difficulty by this factor at most. */
    GREATEST_RETARGET = 4
};

/* Age 0 is the latest. */
static const struct tip *tip_of_age(const struct tips *tips, size_t age)
{
    return &tips->ring[(tips->total - 1 - age) % TIPS_KEPT];
}

static bool find_age(const struct tips *tips, const uint8_t hash[HASH_SIZE], size_t *age)
{
    for (*age = 0; *age < tips->total && *age < TIPS_KEPT; ++*age)
        if (memcmp(tip_of_age(tips, *age)->hash, hash, HASH_SIZE) == 0)
            return true;
    return false;
}

/* A job does not name its tip's parent, so we go by height and difficulty. That tells a new block
 * from a chain that was cut back, and from a pool that has switched to another coin. */
static bool may_follow(const struct tip *tip, const struct tip *before)
{
    if (tip->height && before->height && tip->height <= before->height + 1ULL)
        return tip->height >= before->height;
    return tip->difficulty <= before->difficulty * GREATEST_RETARGET &&
           before->difficulty <= tip->difficulty * GREATEST_RETARGET;
}

void tips_note(struct tips *tips, const struct tip *tip)
{
    size_t age;
    bool is_known = find_age(tips, tip->hash, &age);
    if (is_known && age == 0)
        return;
    if (is_known || (tips->total && !may_follow(tip, tip_of_age(tips, 0))))
        tips->total = 0;
    tips->ring[tips->total++ % TIPS_KEPT] = *tip;
    tips->lag = 0;
}

void tips_compare(struct tips *tips, const struct tips *other, const char *name)
{
    size_t age;
    if (!tips->total || !find_age(other, tip_of_age(tips, 0)->hash, &age))
        return;
    /* The leader may come back to our tip, if the blocks after it proved invalid. */
    if (age == 0 && strcmp(name, tips->leader) == 0)
        tips->lag = 0;
    if (age <= tips->lag)
        return;
    if (!tips->lag)
        tips->left_at = tip_of_age(other, age - 1)->seen;
    tips->lag = (unsigned)age;
    text_copy(tips->leader, sizeof tips->leader, name);
}

bool tips_is_behind(const struct tips *tips, double now)
{
    return tips->lag && now - tips->left_at > TIPS_GRACE;
}
