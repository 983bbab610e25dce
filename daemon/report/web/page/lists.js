// The sections that list things: devices, pools, found blocks and events.

import {html} from './dom.js';
import * as format from './format.js';
import {badge, figure, heading, icon, note, reason, toneOf} from './parts.js';

// Up to this many devices fit beside the pools on a desktop.
const FEW_DEVICES = 2;
// A test network gives a block each second, and they would push the events out of sight.
const SHOWN_BLOCKS = 5;

/** @type {(title: string, state: string) => Element} */
function titled(title, state) {
    return html('div', {class: 'heading'}, html('h3', {}, title), badge(state));
}

/** @type {(rows: Element[], otherwise: string) => Element} */
function showRows(rows, otherwise) {
    return rows.length ? html('ul', {class: 'rows'}, ...rows) :
                         html('p', {class: 'empty'}, otherwise);
}

/** @type {(device: Device) => Element} */
function showDevice(device) {
    const tone = toneOf(device.state);
    const readings = [
        device.temperature !== null && `${Math.round(device.temperature)}\u00a0°C`,
        device.power !== null && `${Math.round(device.power)}\u00a0W`,
        device.joules_per_gigahash &&
            `${format.significant(device.joules_per_gigahash, 3)}\u00a0J/GH`,
        device.hardware_errors && format.counted(device.hardware_errors, 'error'),
    ];
    return html(
        'li', {class: tone, 'data-key': device.id}, titled(device.id, device.state),
        note(device.name), html('p', {class: 'rate'}, format.rate(device.hashrate)),
        note(readings.filter(Boolean).join(' · ')), reason(tone, device.reason));
}

/** @type {(status: Status) => Content[]} */
export function showDevices({devices}) {
    const mining = devices.filter(device => device.state === 'mining').length;
    const watts = Math.round(devices.reduce((sum, device) => sum + (device.power ?? 0), 0));
    // In a large rig, those that have something to say come first, and share their taller rows.
    const sorted = devices.length <= FEW_DEVICES ?
        devices :
        [...devices].sort((a, b) => Number(!a.reason) - Number(!b.reason));
    return [
        heading(
            'Devices',
            `${mining} of ${devices.length} mining${watts ? ` · ${format.count(watts)} W` : ''}`),
        html('ul', {class: devices.length <= FEW_DEVICES ? 'few' : ''}, ...sorted.map(showDevice)),
    ];
}

/** @type {(pool: Pool) => Element} */
function showPool(pool) {
    const {accepted, rejected, stale, unanswered, withheld} = pool.shares;
    return html(
        'li', {'data-key': pool.name}, titled(pool.name, pool.state), note(pool.url),
        html(
            'dl', {class: 'figures'}, figure('Difficulty', format.difficulty(pool.difficulty)),
            figure('Latency', format.duration(pool.latency)),
            figure('Accepted', format.count(accepted)), figure('Rejected', format.count(rejected)),
            figure('Stale', format.count(stale)),
            unanswered > 0 && figure('Unanswered', format.count(unanswered)),
            withheld > 0 && figure('Withheld', format.count(withheld))),
        reason('bad', pool.reason),
        pool.checked === false &&
            reason('warn', 'Unchecked: the node has judged no proposal of ours.'),
        rejected > 0 && reason('warn', `Last refusal: ${pool.last_reject}`));
}

/** @type {(status: Status) => Content[]} */
export function showPools({pools}) {
    return [
        heading('Pools', `${pools.filter(pool => pool.up).length} of ${pools.length} up`),
        showRows(pools.map(showPool), 'None is set.'),
    ];
}

/** @type {(block: FoundBlock) => string} */
function nameOf({height}) {
    return height === null ? 'A block' : `Block ${format.count(height)}`;
}

/** @type {(block: FoundBlock) => string} */
function worthOf({reward_text, confirmations}) {
    return [reward_text, confirmations && format.counted(confirmations, 'confirmation')]
        .filter(Boolean)
        .join(' · ');
}

/** @type {(block: FoundBlock) => Element} */
function showBlock(block) {
    const details = [worthOf(block), `found ${format.moment(block.time)} on ${block.source}`];
    return html(
        'li', {'data-key': block.hash}, titled(nameOf(block), block.state),
        html('p', {}, details.filter(Boolean).join(' · ')), note(html('code', {}, block.hash)),
        reason(toneOf(block.state), block.reason));
}

/**
 * Returns one line for the top of the page, since this is what a solo miner opens it for.
 * @type {(status: Status) => Content[]}
 */
export function showLatestBlock({found_blocks: blocks, time}) {
    return blocks.slice(-1).flatMap(
        block =>
            [html(
                 'a', {href: '#blocks'},
                 `${nameOf(block)} was found ${
                     format.duration(Math.max(1, time - block.time))} ago`),
             badge(block.state), note(worthOf(block))]);
}

/** @type {(status: Status) => Content[]} */
export function showBlocks({found_blocks: blocks, block_states: states}) {
    const counts = Object.entries(states).filter(([, count]) => count);
    return [
        heading(
            'Found blocks',
            counts.map(([state, count]) => `${format.count(count)} ${state}`).join(' · ')),
        showRows(blocks.slice(-SHOWN_BLOCKS).map(showBlock).reverse(), 'None yet.'),
        blocks.length > SHOWN_BLOCKS &&
            note(html('code', {}, 'hashwarp blocks'), ' lists the earlier ones.'),
    ];
}

/** @type {(status: Status) => Content[]} */
export function showEvents({events}) {
    const rows = events.map(({time, level, text}) => {
        // A block's hash would take three lines of a phone, and is whole among the found blocks.
        const brief = text.replace(/\b([0-9a-f]{12})[0-9a-f]{46}([0-9a-f]{6})\b/g, '$1…$2');
        const isGrave = toneOf(level) !== 'plain';
        return html(
            'li', {'data-key': `${time} ${text}`},
            html('time', {title: format.moment(time)}, format.clock(time)),
            isGrave && icon(toneOf(level)),
            html('span', {}, isGrave && html('b', {}, `${level}: `), brief));
    });
    return [heading('Recent events'), showRows(rows.reverse(), 'None yet.')];
}
