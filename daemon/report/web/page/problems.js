// What is wrong, why, and what to do about it.

import {html} from './dom.js';
import * as format from './format.js';
import {icon, toneOf} from './parts.js';

/** @type {Record<string, [string, string]>} */
const DEVICE_TROUBLES = {
    failed: ['failed', 'It is being restarted. If this goes on, run `hashwarp doctor`.'],
    parked: ['parked after failing', 'Run `hashwarp doctor`, and then `hashwarp resume`.'],
    hot: ['too hot', 'Mining resumes when it has cooled. Check the fans, or lower `duty`.'],
    paused: ['paused', 'To mine again, run `hashwarp resume`.'],
};

// The daemon's `warnings`, by their kind.
/** @type {Record<string, [string, string]>} */
const WARNINGS = {
    storage_failed:
        ['Something cannot be saved', 'Check the disk’s free space, and the permissions.'],
    task_overdue: ['A disk or a driver does not answer', 'Look for its errors in `dmesg`.'],
    reload_failed:
        ['The configuration was not reloaded', 'Fix the file, and run `hashwarp reload`.'],
    reloaded: ['Part of the configuration is not in effect', 'Restart the daemon.'],
};

// One share in four is far more than a change of difficulty or of block ever costs.
const REJECTED_PART = 0.25;

/**
 * Devices in one state are one problem, so that a rig of 64 does not fill the page.
 * @type {(status: Status) => Problem[]}
 */
function deviceProblems({devices}) {
    const problems = Object.entries(DEVICE_TROUBLES).flatMap(([state, [words, fix]]) => {
        const found = devices.filter(device => device.state === state);
        const title = `${format.list(found.map(device => device.id))}: ${words}`;
        return found.length ? [{tone: toneOf(state), title, cause: found[0].reason, fix}] : [];
    });
    const unguarded = devices.filter(device => device.state === 'mining' && device.reason);
    if (unguarded.length)
        problems.push({
            tone: 'warn',
            title: `${format.list(unguarded.map(device => device.id))}: the heat is not watched`,
            cause: unguarded[0].reason,
            fix: 'See whether `nvidia-smi` shows the temperature.',
        });
    const wrong = devices.filter(device => device.hardware_errors).map(device => device.id);
    if (wrong.length)
        problems.push({
            tone: 'warn',
            title: `${format.list(wrong)}: wrong results in this run`,
            cause: 'they failed the check on the CPU, and were not submitted',
            fix: 'Undo any overclocking, and check the cooling and the power supply.',
        });
    return problems;
}

/** @type {(status: Status) => Problem[]} */
function outages({pools}) {
    const down = pools.filter(pool => pool.state === 'down');
    if (!down.length) return [];
    const names = format.list(down.map(pool => pool.name));
    const isCovered = pools.some(pool => pool.up);
    return [{
        tone: isCovered ? 'warn' : 'bad',
        title: isCovered ? `${names}: down` : 'No pool is up, so nothing is being mined',
        cause: isCovered && down.length === 1 ? down[0].reason :
                                                `Pool ${down[0].name}: ${down[0].reason}`,
        fix: isCovered ? 'Mining goes on elsewhere, and the connection is tried again.' :
                         'The connection is tried again. `hashwarp doctor` tests each step of it.',
    }];
}

/** @type {(pool: Pool, status: Status) => Problem[]} */
function poolProblems(pool, status) {
    /** @type {Problem[]} */
    const problems = [];
    const {warning, is_short: isShort, paid} = pool.payout;
    const shortfall = `a block would pay you ${paid ? 'too little' : 'nothing'}`;
    if (pool.up && warning)
        problems.push({
            tone: isShort ? 'bad' : 'warn',
            title: `${pool.name}: ${isShort ? shortfall : 'who is paid is not checked'}`,
            cause: warning,
            fix: 'Check the address in `user` or `payout_address`, or choose another pool.',
        });
    const recent = status.recent_shares.filter(share => share.pool === pool.name);
    const rejected = recent.filter(share => share.verdict === 'rejected').length;
    if (rejected > 1 && rejected >= REJECTED_PART * recent.length)
        problems.push({
            tone: 'warn',
            title: `${pool.name}: ${rejected} of the last ${recent.length} shares were rejected`,
            cause: `the last reason was: ${pool.last_reject}`,
            fix: 'Check that this pool and port are for SHA-256d, and run `hashwarp doctor`.',
        });
    return problems;
}

/** @type {(status: Status) => Problem[]} */
function blockProblems({block_warning: lost, found_blocks: blocks}) {
    /** @type {Problem[]} */
    const problems = [];
    if (lost)
        problems.push({
            tone: 'bad',
            title: 'A block was lost',
            cause: lost,
            fix: 'The log of its node or pool may say more.',
        });
    const waiting = blocks.filter(block => block.waiting && block.state === 'unanswered');
    if (waiting.length)
        problems.push({
            tone: 'bad',
            title: `${format.counted(waiting.length, 'block')} cannot be delivered`,
            cause: waiting[0].reason,
            fix:
                'Bring its node back soon. The block is kept, and is sent again until it is judged.',
        });
    return problems;
}

/** @type {(status: Status) => Problem[]} */
function daemonProblems({warnings, notify}) {
    return [
        ...warnings.map(({kind, text}) => [...WARNINGS[kind], text]),
        ...notify.filter(webhook => webhook.error)
            .map(
                ({name, error}) =>
                    [`${name}: notifications are not getting through`,
                     'Try it with `hashwarp notify --test`.', error]),
    ].map(([title, fix, cause]) => ({tone: 'warn', title, cause, fix}));
}

/**
 * Returns the problems, the worst first.
 * @type {(status: Status) => Problem[]}
 */
export function findProblems(status) {
    const problems = [
        ...blockProblems(status),
        ...outages(status),
        ...status.pools.flatMap(pool => poolProblems(pool, status)),
        ...deviceProblems(status),
        ...daemonProblems(status),
    ];
    return problems.sort((a, b) => Number(b.tone === 'bad') - Number(a.tone === 'bad'));
}

/** @type {(last: Status|null) => Problem} */
export function daemonGone(last) {
    return {
        tone: 'bad',
        title: 'The daemon does not answer',
        cause: last ? `the figures below are old: they are from ${format.moment(last.time)}` : '',
        fix: 'Check the network and `systemctl status hashwarp`. This page keeps trying.',
    };
}

/** @type {(problem: Problem) => Element} */
export function showProblem({tone, title, cause, fix}) {
    const sentence = cause.replace(/^[a-z]+ /, word => word[0].toUpperCase() + word.slice(1));
    const advice = fix.split('`').map((text, i) => i % 2 ? html('code', {}, text) : text);
    return html(
        'section', {class: `problem ${tone}`, 'data-key': fix}, icon(tone),
        html(
            'div', {}, html('h2', {}, title), cause && html('p', {}, sentence.replace(/\.?$/, '.')),
            html('p', {}, ...advice)));
}
