// The top of the page: is it working, how fast, where, for whom, and with what chances.

import {html, svg} from './dom.js';
import * as format from './format.js';
import {figure, heading, icon, note, toneOf} from './parts.js';

/** @type {Record<string, string>} */
const HEADLINES = {
    mining: 'Mining',
    starting: 'Starting',
    waiting: 'Waiting for a job',
    paused: 'Paused',
    failed: 'No device works',
    stopping: 'Stopping',
};

/**
 * A node rests for its block_interval, and until it has judged our last block.
 * @type {(pool: Pool) => boolean}
 */
function isResting(pool) {
    return pool.state === 'resting';
}

/** @type {(status: Status, problems: Problem[]) => [Tone, string]} */
export function headlineOf(status, problems) {
    if (status.state === 'mining' && problems.length)
        return ['warn', `Mining, with ${format.counted(problems.length, 'problem')}`];
    if (status.state === 'waiting' && status.pools.some(isResting))
        return [problems.length ? 'warn' : 'good', 'Resting between blocks'];
    return [toneOf(status.state), HEADLINES[status.state] ?? status.state];
}

/** @type {(status: Status, tone: Tone, words: string) => Content[]} */
export function showHeadline(status, tone, words) {
    const [number, unit] = format.rate(status.hashrate).split(' ');
    return [
        html('h2', {id: 'state', class: tone}, icon(tone), words),
        html('p', {id: 'speed', class: 'rate'}, number, html('small', {}, ` ${unit}`)),
        note(`${format.rate(status.hashrate_15m)} on average${
            status.uptime > 900 ? ' over 15 min' : ''}`),
    ];
}

/** @type {(pools: Pool[]) => Element} */
function showPlace(pools) {
    const chains = new Set(pools.filter(pool => pool.chain_title)
                               .map(pool => `${pool.chain_title} ${pool.network}`.trim()));
    const height = pools.length === 1 && pools[0].payout.height;
    const details = [
        pools.length === 1 && (pools[0].protocol === 'node' ? 'Your node' : 'A pool'),
        [...chains].join(', '),
        height && `block ${format.count(height)}`,
    ];
    return figure(
        'Mining on', format.list(pools.map(pool => pool.name)) || 'No pool',
        pools.length ? details.filter(Boolean).join(' · ') : 'None has a job to give');
}

/**
 * Returns who is paid, and how.
 * @type {(pool: Pool) => [string, string]}
 */
function payee({payout, user, protocol, state}) {
    if (payout.paid && payout.reward) {
        const part = format.significant(100 * payout.paid / payout.reward, 4);
        return [payout.address, `${part}% of each block’s reward, directly`];
    }
    if (payout.is_solo && payout.paid === 0)
        return ['Someone else', 'The job pays nothing to your address'];
    if (state === 'resting') return ['Not known yet', 'That comes with the first job'];
    if (protocol === 'node') return ['The node’s choice', 'The node made the coinbase'];
    if (payout.warning) return [payout.address || user, 'Not checked against the job'];
    return [user, 'Your account, which the pool pays later'];
}

/** @type {(pools: Pool[]) => Element} */
function showPayee(pools) {
    const payees = pools.map(payee);
    const names = format.list([...new Set(payees.map(([name]) => name))]);
    const ways = [...new Set(payees.map(([, way]) => way))];
    const isAddress = pools.some(
        ({payout}) => payout.paid || (payout.address && payout.warning && !payout.decoded));
    return figure(
        'Paid to', isAddress ? html('code', {}, names) : names || 'No one',
        ways.length > 1 ? 'Each pool pays in its own way' : ways[0] ?? 'Nothing is mined');
}

/** @type {(seconds: number|null) => string} */
function expected(seconds) {
    if (seconds === null) return 'Not while idle';
    return seconds < 1 ? 'Within a second' : `In about ${format.duration(seconds)}`;
}

/** @type {(status: Status) => Content[]} */
export function showFacts(status) {
    const active = status.pools.filter(pool => pool.active);
    const pools = active.length ? active : status.pools.filter(isResting);
    const reward = pools.length === 1 && pools[0].reward_text;
    const shares = status.shares.accepted ?
        `${format.count(status.shares.accepted)} accepted so far` :
        'None accepted yet';
    return [html(
        'dl', {}, showPlace(pools), showPayee(pools),
        reward ? figure('A block pays', reward, 'With its transactions’ fees') :
                 figure('Next share', expected(status.expected_share_time), shares),
        pools.length > 0 && pools.every(isResting) ?
            figure('Next block', 'After this rest') :
            figure('Next block', expected(status.expected_block_time), 'On average; it is luck'))];
}

/**
 * Returns how many leading zero bits a hash of this difficulty has.
 * @type {(difficulty: number) => number}
 */
function zeroBits(difficulty) {
    return Math.max(0, 32 + Math.log2(difficulty));
}

/** @type {(status: Status) => Content[]} */
function showBestShare(status) {
    const best = status.best_share;
    const pool = status.pools.find(each => each.active) ?? status.pools.find(each => each.up);
    const needed = pool?.network_difficulty ?? null;
    const part = best && needed ? Math.min(1, zeroBits(best) / (zeroBits(needed) || 1)) : 0;
    let words =
        best ? 'The network’s difficulty comes with a job.' : 'No share has been found yet.';
    if (best && needed)
        words = best >= needed ? 'That is enough for a block.' :
                                 `A block needs ${format.roughly(needed / best)} times as much. ` +
                'The scale is logarithmic.';
    return [
        html('h2', {}, 'Best share'),
        html(
            'dl', {class: 'figures'}, figure('This run', format.difficulty(best)),
            status.lifetime.best_share > 1.001 * best &&
                figure('Ever', format.difficulty(status.lifetime.best_share)),
            figure('Network', format.difficulty(needed))),
        svg('svg', {class: 'bar', 'aria-hidden': 'true'},
            svg('rect', {width: '100%', height: 8, rx: 4}),
            svg('rect', {width: `${100 * part}%`, height: 8, rx: 4})),
        note(words),
    ];
}

/**
 * Blocks are a Poisson process, so the chance of one or more in a time t is 1 - exp(-t / mean).
 * @type {(status: Status) => Content[]}
 */
export function showOdds(status) {
    const mean = status.expected_block_time;
    const spans = {
        'In a day': format.DAY,
        'In a month': format.YEAR / 12,
        'In a year': format.YEAR
    };
    const chances = Object.entries(spans).map(
        ([name, span]) => figure(name, mean ? format.chance(-Math.expm1(-span / mean)) : '–'));
    return [
        heading('Chance of a block'),
        html('dl', {id: 'chances'}, ...chances),
        ...showBestShare(status),
    ];
}
