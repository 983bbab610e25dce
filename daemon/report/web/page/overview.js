// The top of the page: is it working, how fast, where, for whom, and when is the next block due.

import {html} from './dom.js';
import * as format from './format.js';
import {reasonOf} from './lists.js';
import {figure, icon, joined, note, toneOf} from './parts.js';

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
 * Returns the pools that get the work, or would if a device were mining.
 * @type {(status: Status) => Pool[]}
 */
function chosenPools({pools}) {
    return pools.filter(pool => pool.active);
}

/**
 * A node rests to keep its pace, and until it has judged our last block.
 * @type {(status: Status) => boolean}
 */
function isResting(status) {
    const pools = chosenPools(status);
    return pools.length > 0 && pools.every(pool => pool.state === 'resting');
}

/** @type {(status: Status) => [Tone, string]} */
export function headlineOf(status) {
    const {state, problems, devices} = status;
    const isWell = state === 'mining' || (state === 'waiting' && isResting(status));
    const words = state === 'mining' ? 'Mining' : 'Resting between blocks';
    if (isWell && problems.length)
        return [
            toneOf(problems[0].severity),
            `${words}, with ${format.counted(problems.length, 'problem')}`
        ];
    if (isWell) return ['good', words];
    if (state === 'paused' && !devices.some(device => device.state === 'paused'))
        return ['warn', 'Cooling down'];
    return [toneOf(state), HEADLINES[state] ?? state];
}

/** @type {(status: Status) => Element} */
function showRemark({state, devices, uptime, hashrate_15m: average}) {
    const paused = devices.filter(device => device.state === 'paused');
    const reasons = [...new Set(paused.map(reasonOf))];
    if (state !== 'paused' || reasons.length !== 1)
        return note(`${format.rate(average)} on average${uptime > 900 ? ' over 15 min' : ''}`);
    return reasons[0] ? note(format.capitalized(reasons[0])) :
                        note('To mine again, run ', html('code', {}, 'hashwarp resume'));
}

/** @type {(status: Status, tone: Tone, words: string) => Content[]} */
export function showHeadline(status, tone, words) {
    const [number, unit] = format.rate(status.hashrate).split(' ');
    return [
        html('h2', {id: 'state', class: tone}, icon(tone), words),
        html('p', {id: 'speed', class: 'rate'}, number, html('small', {}, ` ${unit}`)),
        showRemark(status),
    ];
}

/** @type {(status: Status, pools: Pool[]) => Element} */
function showPlace({state}, pools) {
    const name = state === 'mining' ? 'Mining on' : 'Set to mine on';
    if (!pools.length) return figure(name, 'Nothing', 'No pool or node has a job to give');
    const chains = new Set(pools.filter(pool => pool.chain_title)
                               .map(pool => `${pool.chain_title} ${pool.network}`.trim()));
    const [{protocol, payout}] = pools, isAlone = pools.length === 1;
    return figure(
        name, format.list(pools.map(pool => pool.name)),
        joined(
            isAlone && (protocol === 'node' ? 'Your node' : 'A pool'), [...chains].join(', '),
            isAlone && payout.height && `block ${format.count(payout.height)}`));
}

/**
 * This is how `hashwarp demo` sets up its own pool.
 * @type {(pool: Pool) => boolean}
 */
export function isDemo({name, user, url}) {
    return name === 'demo' && user === 'demo' && url.includes('//127.0.0.1:');
}

/**
 * Returns who is paid, and how.
 * @type {(pool: Pool) => [string, string]}
 */
function payee(pool) {
    const {payout, user, protocol, state} = pool;
    if (isDemo(pool)) return ['No one', 'This is the demo, and its shares are worth nothing'];
    if (payout.paid && payout.reward) {
        const part = format.significant(100 * payout.paid / payout.reward, 4);
        return [payout.address, `${part}% of each block’s reward, directly`];
    }
    if (payout.is_solo && payout.paid === 0 && payout.reward)
        return ['Someone else', 'The job pays nothing to your address'];
    if (payout.reward === 0) return ['No one', 'This block has no reward'];
    if (state === 'resting' && !payout.decoded)
        return ['Not known yet', 'That comes with the first job'];
    if (protocol === 'node') return ['The node’s choice', 'The node made the coinbase'];
    if (payout.warning) return [payout.address || user, 'Not checked against the job'];
    return [user, 'Your account; any payment is up to the pool'];
}

/** @type {(pools: Pool[]) => Element} */
function showPayee(pools) {
    if (!pools.length) return figure('Paid to', 'No one', 'Nothing is mined');
    const payees = pools.map(payee);
    const names = [...new Set(payees.map(([name]) => name))];
    const ways = [...new Set(payees.map(([, way]) => way))];
    const isAddress = pools.some(({payout}) => names.includes(payout.address));
    return figure(
        'Paid to', isAddress ? html('code', {}, format.list(names)) : format.list(names),
        ways.length > 1 ? 'Each pool pays in its own way' : ways[0]);
}

/** @type {(seconds: number|null) => string} */
function expected(seconds) {
    if (seconds === null) return 'Not while idle';
    return seconds < 1 ? 'Within a second' : `In about ${format.duration(seconds)}`;
}

/** @type {(status: Status, pools: Pool[]) => Element} */
function showNextBlock(status, pools) {
    const seconds = status.expected_block_time;
    if (status.state !== 'waiting' || !isResting(status))
        return figure('Next block', expected(seconds), seconds ? 'On average; it is luck' : '');
    const until = Math.min(...pools.map(pool => pool.rest_until ?? Infinity));
    return figure(
        'Next block', 'After this rest',
        until < Infinity ? `It ends in ${format.duration(Math.max(1, until - status.time))}, ` +
                `at ${format.moment(until)}` :
                           '');
}

/** @type {(status: Status) => Content[]} */
export function showFacts(status) {
    const pools = chosenPools(status);
    const reward = pools.length === 1 && pools[0].reward_text;
    const shares = status.shares.accepted ?
        `${format.count(status.shares.accepted)} accepted so far` :
        'None accepted yet';
    const hasShares = status.pools.some(pool => pool.protocol !== 'node');
    return [html(
        'dl', {}, showPlace(status, pools), showPayee(pools),
        reward ? figure('A block pays', format.amount(reward), 'With its transactions’ fees') :
                 hasShares && figure('Next share', expected(status.expected_share_time), shares),
        showNextBlock(status, pools))];
}
