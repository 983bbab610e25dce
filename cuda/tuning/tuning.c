#include "cuda/tuning/tuning.h"

#include "common/clock.h"
#include "common/text/text.h"
#include "cuda/tuning/timing.h"

#include <math.h>

/* A variant gets so many seconds at a start: a quarter for a first trial, and the rest unless that
 * puts it far behind. This tells apart rates that differ by a percent or two. */
static const double quick_seconds = 0.16;

/* At a start, a variant is given up below this share of the best rate. Its first trial can be wrong
 * by a few percent. */
static const double far_behind = 0.92;

/* A card's count of energy moves about ten times a second, so over a shorter trial than this the
 * power could be wrong by more than 5%. */
static const double least_seconds_for_power = 2;

struct session {
    struct tuning *tuning;
    struct timing timing;
    bool is_quick;
    double seconds_each;
    uint32_t timed; /* a bit for each variant that got its rate in this session */
};

static enum tuning_use use_of(size_t index)
{
    return index % TUNING_USES;
}

static bool is_candidate(const struct tuning *tuning, size_t index)
{
    return !(tuning->left_out >> index & 1) && card_image(tuning->card, &kernel_variants[index]);
}

/* Returns the fastest candidate for a use, of kinds up to `last_kind`. */
static size_t fastest(const struct tuning *tuning, enum tuning_use use, enum kernel_kind last_kind)
{
    size_t best = use;
    for (size_t i = use; i < kernel_variant_count; i += TUNING_USES)
        if (kernel_variants[i].kind <= last_kind && is_candidate(tuning, i) &&
            tuning->rates.of[i] > tuning->rates.of[best])
            best = i;
    return best;
}

struct card_kernel *tuning_kernel(struct tuning *tuning, enum tuning_use use)
{
    size_t best = use;
    for (size_t i = use; i < kernel_variant_count; i += TUNING_USES)
        if (tuning->kernels[i].variant && tuning->rates.of[i] > tuning->rates.of[best])
            best = i;
    return &tuning->kernels[best];
}

static void send_speed(const struct tuning *tuning, enum message_type type, const char *variant,
                       double hashrate, double power)
{
    struct message message = {.type = type, .speed = {.hashrate = hashrate, .power = power}};
    text_copy(message.speed.variant, sizeof message.speed.variant, variant);
    message_send(tuning->descriptor, &message);
}

void tuning_send(const struct tuning *tuning, enum message_type type,
                 const struct card_kernel *kernel)
{
    send_speed(tuning, type, kernel->variant->name, kernel->hashrate, NAN);
}

static void leave_out(struct tuning *tuning, size_t index, const char *reason)
{
    tuning->left_out |= 1U << index;
    tuning->kernels[index].variant = NULL;
    struct message message = {.type = MESSAGE_LEFT_OUT, .left_out.variants = tuning->left_out};
    error_format(&message.left_out.reason, "kernel %s is left out: %s", kernel_variants[index].name,
                 reason);
    message_send(tuning->descriptor, &message);
    message_send_text(tuning->descriptor, MESSAGE_WARNING, "%s", message.left_out.reason.message);
}

void tuning_fall_back(struct tuning *tuning, const struct kernel_variant *variant,
                      const char *reason)
{
    size_t index = (size_t)(variant - kernel_variants);
    if (variant->kind == KERNEL_MACHINE_CODE && tuning->kernels[index].variant)
        leave_out(tuning, index, reason);
}

/* Loads and tests a variant unless that is done, and then times it for `seconds`, if any. It fails
 * only for the first pair. The best of a variant's timings counts, since a card's clock takes a
 * moment to rise. */
static bool run(struct session *session, size_t index, double seconds, struct error *error)
{
    struct tuning *tuning = session->tuning;
    struct card_kernel *kernel = &tuning->kernels[index];
    if (*tuning->breakdown.message)
        return true;
    bool has_passed = kernel->variant;
    if (!has_passed) {
        *kernel = (struct card_kernel){.variant = &kernel_variants[index],
                                       .hashrate = tuning->rates.of[index]};
        /* On a slow host, compiling them all could take longer than the daemon waits for a word. */
        tuning_send(tuning, MESSAGE_VARIANT, kernel);
        has_passed = timing_load(&session->timing, kernel, error);
    }
    if (has_passed && (seconds == 0 || timing_run(&session->timing, kernel, seconds, error))) {
        tuning->rates.of[index] = kernel->hashrate;
        session->timed |= (uint32_t)(seconds > 0) << index;
        return true;
    }
    if (index < TUNING_USES)
        return false;
    leave_out(tuning, index, error->message);
    if (session->timing.is_broken)
        tuning->breakdown = *error;
    return true;
}

static bool is_far_behind(const struct session *session, size_t index)
{
    const double *rates = session->tuning->rates.of;
    size_t best = fastest(session->tuning, use_of(index), KERNEL_CARRYLESS);
    return session->is_quick && rates[index] > 0 && rates[index] < far_behind * rates[best];
}

/* Returns whether a carry-less variant for many versions, before `end`, is far behind one with
 * fewer carry-less multiplications. Then more of them can only be worse. */
static bool has_too_many_carryless(const struct session *session, size_t end)
{
    const double *rates = session->tuning->rates.of;
    double best = 0;
    for (size_t i = 0; i < end; i += TUNING_USES) {
        if (kernel_variants[i].kind == KERNEL_CARRYLESS && rates[i] > 0 &&
            rates[i] < far_behind * best)
            return true;
        best = fmax(best, rates[i]);
    }
    return false;
}

/* Compiling a variant takes longer than timing it, so a start passes over those that cannot win. If
 * a variant for many versions is far behind, so is its like for one version. */
static bool is_hopeless(const struct session *session, size_t index)
{
    if (!session->is_quick || kernel_variants[index].kind == KERNEL_MACHINE_CODE ||
        index < TUNING_USES)
        return false;
    size_t many = index - use_of(index);
    return is_far_behind(session, many) || has_too_many_carryless(session, many);
}

/* The first pair goes first, as it must pass. Machine code goes last, as it is the likeliest to end
 * the process. */
static unsigned stage_of(size_t index)
{
    if (index < TUNING_USES)
        return 0;
    return kernel_variants[index].kind == KERNEL_MACHINE_CODE ? 3 : 1 + use_of(index);
}

static bool give_first_trials(struct session *session, struct error *error)
{
    struct tuning *tuning = session->tuning;
    double seconds = session->seconds_each / 4;
    for (unsigned stage = 0; stage < 4; stage++) {
        for (size_t i = 0; i < kernel_variant_count; i++) {
            if (stage_of(i) != stage || !is_candidate(tuning, i) || tuning->rates.of[i] > 0 ||
                is_hopeless(session, i))
                continue;
            /* One that seems far behind gets a second trial, in case something disturbed it. */
            if (!run(session, i, seconds, error) ||
                (is_candidate(tuning, i) && is_far_behind(session, i) &&
                 !run(session, i, seconds, error)))
                return false;
        }
    }
    return true;
}

/* The power is the energy that the card counts, over the time. */
static bool give_full_trial(struct session *session, size_t index, struct error *error)
{
    const struct tuning *tuning = session->tuning;
    const struct card *card = tuning->card;
    double planned = session->seconds_each * 3 / 4, joules = NAN;
    if (planned >= least_seconds_for_power)
        joules = nvml_read(&card->nvml, card->info.uuid).energy_counter;
    double began = clock_now();
    if (!is_far_behind(session, index) && !run(session, index, planned, error))
        return false;
    double seconds = clock_now() - began;
    if (!isnan(joules))
        joules = nvml_read(&card->nvml, card->info.uuid).energy_counter - joules;
    if (is_candidate(tuning, index))
        send_speed(tuning, MESSAGE_TIMING, kernel_variants[index].name, tuning->rates.of[index],
                   joules > 0 && !*tuning->breakdown.message ? joules / seconds : NAN);
    return true;
}

/* If the fastest fails its test, it is left out, and the next is tried. */
static void load_fastest(struct session *session, enum tuning_use use, enum kernel_kind last_kind)
{
    const struct tuning *tuning = session->tuning;
    struct error error;
    for (size_t best; !*tuning->breakdown.message &&
                      !tuning->kernels[best = fastest(tuning, use, last_kind)].variant;)
        run(session, best, 0, &error);
}

static bool choose(struct session *session, struct error *error)
{
    if (!timing_open(&session->timing, session->tuning->card, error))
        return false;
    bool is_sound = run(session, TUNING_MANY_VERSIONS, 0, error) &&
                    run(session, TUNING_ONE_VERSION, 0, error) && give_first_trials(session, error);
    for (size_t i = 0; is_sound && i < kernel_variant_count; i++)
        if (session->timed >> i & 1 && is_candidate(session->tuning, i))
            is_sound = give_full_trial(session, i, error);
    for (enum kernel_kind kind = KERNEL_CARRYLESS; is_sound && kind <= KERNEL_MACHINE_CODE; kind++)
        for (enum tuning_use use = 0; use < TUNING_USES; use++)
            load_fastest(session, use, kind);
    timing_close(&session->timing);
    return is_sound;
}

static bool store(const struct tuning *tuning, struct error *error)
{
    return !*tuning->state_dir ||
           tuning_cache_write(&tuning->rates, tuning->state_dir, &tuning->card->info, error);
}

bool tuning_measure(struct tuning *tuning, double seconds, struct error *error)
{
    unsigned count = 0;
    for (size_t i = 0; i < kernel_variant_count; i++)
        count += is_candidate(tuning, i);
    struct session session = {.tuning = tuning, .seconds_each = seconds / count};
    return choose(&session, error) && store(tuning, error);
}

bool tuning_start(struct tuning *tuning, struct error *error)
{
    if (!*tuning->state_dir ||
        !tuning_cache_read(&tuning->rates, tuning->state_dir, &tuning->card->info))
        message_send_text(tuning->descriptor, MESSAGE_NOTE, "timing the kernel's variants");
    struct session session = {.tuning = tuning, .is_quick = true, .seconds_each = quick_seconds};
    if (!choose(&session, error))
        return false;
    if (session.timed && !store(tuning, error))
        message_send_text(tuning->descriptor, MESSAGE_WARNING,
                          "its choice of kernel will not outlast this start: %s", error->message);
    return true;
}
