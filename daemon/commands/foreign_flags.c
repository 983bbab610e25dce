#include "daemon/commands/foreign_flags.h"

#include "common/memory.h"

#include <string.h>

/* The table was compared, entry by entry, with the options of ccminer 2.3.1, cpuminer 2.5.1,
 * cpuminer-opt 26.1, cgminer 3.7.2 (the last with GPUs) and 4.11.1, and bfgminer 5.5. A few names
 * are from forks of ccminer. Where the miners disagree on a letter, the text covers each meaning.
 */
/* clang-format off */
static const struct foreign_flag flags[] = {
    {FOREIGN_SYNONYM,
     "--generate-to --generate-to-addr --generate-to-address --generate-addr --generate-address "
     "--gen-addr --gen-address --genaddr --genaddress --coinbase-address --coinbase-payout "
     "--cb-addr --cb-address --cbaddr --cbaddress --payout",
     "--payout-address"},
    {FOREIGN_SYNONYM, "--coinbase --cb --cb-sig --cbsig --prayer", "--coinbase-sig"},
    {FOREIGN_SYNONYM, "--pool-algo", "--algo"},
    {FOREIGN_SYNONYM, "--pool-proxy", "--proxy"},
    {FOREIGN_SYNONYM, "--request-diff", "--suggest-diff"},
    {FOREIGN_SYNONYM, "--real-quiet", "--quiet"},
    {FOREIGN_SYNONYM, "--debuglog", "--debug"},

    /* Connections and work. */
    {FOREIGN_IGNORED, "-r --retries",
     "hashwarp tries again until it is stopped, or until --time-limit"},
    {FOREIGN_IGNORED, "-R --retry-pause", "the pause grows with each failure by itself"},
    {FOREIGN_IGNORED, "-T --timeout --text-only",
     "a silent pool is left after job_timeout, and the log is plain text"},
    {FOREIGN_IGNORED, "--stratum-keepalive",
     "hashwarp keeps a connection alive, and asks for a difficulty that suits its rate"},
    {FOREIGN_IGNORED, "--failover-switch-delay --fallback-time",
     "failback_delay in the file sets how long a better pool must stay up"},
    {FOREIGN_IGNORED,
     "-s --scantime --scan-time --pool-scantime -Q --queue -E --expiry --expiry-lp",
     "work is renewed when it changes"},
    {FOREIGN_IGNORED, "--no-longpoll --no-getwork --no-gbt --no-stratum --fix-protocol",
     "the URL's scheme decides the protocol, and a node's methods are found by asking"},
    {FOREIGN_IGNORED, "-e --no-extranonce --failover-only --no-local-bitcoin",
     "that is the default"},
    {FOREIGN_IGNORED, "--no-redirect --no-pool-redirect --no-client-reconnect",
     "a pool cannot send hashwarp to another host, unless the file has allow_redirect"},
    {FOREIGN_IGNORED, "--submit-stale --no-submit-stale",
     "a share is sent for as long as its job is valid"},
    {FOREIGN_IGNORED, "--disable-rejecting --no-pool-disable",
     "hashwarp always leaves a pool that rejects every share, and tries it again later"},
    {FOREIGN_IGNORED, "--multi-version --force-rollntime --randomize",
     "the version and the time are rolled as far as the pool allows"},
    {FOREIGN_IGNORED, "--lowmem --net-delay --submit-threads --skip-security-checks",
     "hashwarp uses little memory and bandwidth as it is"},
    {FOREIGN_IGNORED, "-C --vote --trust-pool", "it has no meaning for SHA-256d"},

    /* Kernels and devices. */
    {FOREIGN_IGNORED, "-l --launch-config --log",
     "launches are sized by themselves, and summary_interval in the file paces the log"},
    {FOREIGN_IGNORED,
     "-g --gpu-threads -w --worksize -v --vectors -k --kernel -K --kernel-path --cuda-schedule "
     "--no-autotune --bfactor --interactive --texture-cache --lookup-gap --shaders "
     "--thread-concurrency --gpu-dyninterval --no-opencl-binaries",
     "hashwarp chooses its kernel and sizes its launches by itself"},
    {FOREIGN_IGNORED,
     "--gpu-platform --gpu-map --gpu-reorder --no-adl --remove-disabled --force-dev-init "
     "--no-hotplug",
     "GPUs are found through NVIDIA's driver, and numbered as nvidia-smi numbers them"},
    {FOREIGN_IGNORED, "--no-restart", "a GPU that keeps failing is parked by itself"},
    {FOREIGN_IGNORED, "--no-cpu-verify", "every hit is checked on the CPU, which costs no speed"},

    /* The display. */
    {FOREIGN_IGNORED,
     "-N --statsavg --show-diff --hide-diff --hash-meter --per-device-stats --hwmonitor "
     "--widescreen --compact --show-processors --show-procs --no-show-processors --no-show-procs "
     "--unicode --no-unicode --weighed-stats --quit-summary",
     "\"hashwarp top\" shows the rates, the difficulties and each device's sensors"},
    {FOREIGN_IGNORED, "--max-log-rate",
     "summary_interval in the file sets how often the rate is logged"},
    {FOREIGN_IGNORED,
     "--quiet-work-update* --verbose-work-update* --worktime --log-microseconds "
     "--device-protocol-dump --bell",
     "-q, -D and -P choose how much is logged"},

    {FOREIGN_REFUSED, "-i -I --intensity",
     "launches are sized by themselves; use --duty PERCENT to load a GPU less"},
    {FOREIGN_REFUSED,
     "--gpu-clock --mem-clock --keep-clocks --pstate --plimit --led --gpu-engine --gpu-memclock "
     "--gpu-memdiff --gpu-vddc --gpu-powertune --gpu-fan --auto-gpu --auto-fan --set --set-device",
     "hashwarp never changes clocks, fans or power limits; use nvidia-smi"},
    {FOREIGN_REFUSED, "--tlimit --temp-target --temp-overheat --temp-hysteresis",
     "use --max-temp and --resume-temp, which pause a hot GPU"},
    {FOREIGN_REFUSED, "-G --disable-gpu", "use -d none"},
    {FOREIGN_REFUSED, "--cpu-priority --cpu-affinity", "use nice or taskset"},
    {FOREIGN_REFUSED, "-b --api-*",
     "remove it; for monitoring, set cgminer_api under [monitoring] in the file, or use --metrics "
     "or --web"},
    {FOREIGN_REFUSED,
     "--balance --load-balance -U --quota --rotate --round-robin --pool-priority --pool-goal "
     "--pool-disabled --pools",
     "several --url make a failover list; for more, set strategy and weight in the file"},
    {FOREIGN_REFUSED, "--pool-time-limit --pool-shares-limit",
     "use --time-limit or --stop-after-shares, which hold for the whole run"},
    {FOREIGN_REFUSED,
     "--max-diff --max-rate --resume-diff --resume-rate --pool-max-diff --pool-max-rate",
     "use \"hashwarp pause\" and \"hashwarp resume\" from a timer or a script"},
    {FOREIGN_REFUSED, "-f --diff --diff-factor --diff-multiplier",
     "SHA-256d pools count difficulty as Bitcoin does; remove it"},
    {FOREIGN_REFUSED, "-m",
     "a difficulty needs no multiplier, and the log can be piped from standard error; remove it"},
    {FOREIGN_REFUSED, "--socks-proxy", "use --proxy socks5://HOST:PORT; SOCKS4 is not supported"},
    {FOREIGN_REFUSED, "--coinbase-check-* --cbcheck-* --cbc-* --cbcaddr --cbcperc* --cbctotal",
     "use --payout-address, and hashwarp checks that each job pays it"},
    {FOREIGN_REFUSED, "--decode", "use \"hashwarp doctor\", which says whom a pool's job pays"},
    {FOREIGN_REFUSED, "--stratum-port --http-port",
     "hashwarp is no proxy; point the other miners at the pool itself"},
    {FOREIGN_REFUSED, "-B --background --syslog --syslog-prefix --setuid --chroot-dir",
     "use the systemd service, which runs as a user of its own and logs to the journal"},
    {FOREIGN_REFUSED, "-S", "for syslog, use the systemd service; to choose devices, use -d"},
    {FOREIGN_REFUSED, "-L --logfile --log-file --monitor",
     "the log goes to standard error; add 2>FILE, or a pipe"},
    {FOREIGN_REFUSED, "--noncelog", "use --sharelog FILE"},
    {FOREIGN_REFUSED, "--cmd-dead --cmd-sick --cmd-idle", "use --notify URL"},
    {FOREIGN_REFUSED, "--default-config", "use --config FILE, or --no-config"},
    {FOREIGN_REFUSED, "--benchmark --benchmark-intense --benchfile --benchfile-display",
     "use \"hashwarp bench\""},
    {FOREIGN_REFUSED, "--cputest --unittest", "use \"hashwarp doctor\""},
    {FOREIGN_REFUSED, "-n --ndevs", "use \"hashwarp devices\""},
    {FOREIGN_REFUSED, "-V --version", "use \"hashwarp --version\" by itself"},
    {FOREIGN_REFUSED, "--scrypt --scratchpad --key --param-* --data-file --verify",
     "it belongs to another algorithm; hashwarp mines only sha256d"},
    {FOREIGN_REFUSED,
     "--usb* --hotplug --scan --scan-device --scan-serial --devscan --version-file --fixed-freq "
     "--no-pre-heat --ps-load --T1* --anu-* --au3-* --avalon* --no-avalon* --bab-* --bet-* "
     "--bf16-* --bfl* --bitburner-* --bitmain* --bitmine-* --bxf-* --bxm-* --compac-* --cta-* "
     "--dragonmint-* --drillbit-* --hfa-* --hro-* --icarus-* --klondike-* --minion-* --nfu-* "
     "--osm-* --rock-*",
     "hashwarp drives no ASICs or FPGAs; choose GPUs with -d"},
};
/* clang-format on */

static bool is_among(const char *name, const char *names)
{
    for (size_t length; *names; names += length + strspn(names + length, " ")) {
        length = strcspn(names, " ");
        bool is_prefix = names[length - 1] == '*';
        if (strncmp(name, names, length - is_prefix) == 0 && (is_prefix || !name[length]))
            return true;
    }
    return false;
}

const struct foreign_flag *foreign_flags_find(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(flags); i++)
        if (is_among(name, flags[i].names))
            return &flags[i];
    return NULL;
}
