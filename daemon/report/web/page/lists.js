// The sections that list things: devices, pools and events.

import {html} from './dom.js';
import * as format from './format.js';
import {figure, heading, icon, joined, note, reason, showRows, titled, toneOf} from './parts.js';

// Up to this many devices fit beside the pools on a desktop.
const FEW_DEVICES = 2;

/**
 * The daemon words the end of a pause in its own time zone, and this page is in the browser's.
 * @type {(device: Device) => string}
 */
export function reasonOf({reason, paused_until: until}) {
    return until ? reason.replace(/by itself .*/, `by itself at ${format.moment(until)}`) : reason;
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
        note(joined(...readings)), reason(tone, reasonOf(device)));
}

/** @type {(status: Status) => Content[]} */
export function showDevices({devices}) {
    const mining = devices.filter(device => device.state === 'mining').length;
    // In a large rig, those that have something to say come first, and share their taller rows.
    const sorted = devices.length <= FEW_DEVICES ?
        devices :
        [...devices].sort((a, b) => Number(!a.reason) - Number(!b.reason));
    return [
        heading('Devices', `${mining} of ${devices.length} mining`),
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
        pool.checked === false && note('Unchecked: the node has judged no proposal of ours.'),
        rejected > 0 && pool.last_reject && note(`Last refusal: ${pool.last_reject}`));
}

/** @type {(status: Status) => Content[]} */
export function showPools(status) {
    // The daemon calls the pool that it has chosen "mining", even while every device rests.
    const pools = status.pools.map(
        pool => pool.state === 'mining' && status.state !== 'mining' ? {...pool, state: 'chosen'} :
                                                                       pool);
    const nodes = pools.filter(pool => pool.protocol === 'node').length;
    const title = !nodes ? 'Pools' : nodes < pools.length ? 'Pools and nodes' : 'Nodes';
    const counts = [...new Set(pools.map(pool => pool.state))].map(
        state => `${pools.filter(pool => pool.state === state).length} ${state}`);
    return [heading(title, joined(...counts)), showRows(pools.map(showPool), 'None is set.')];
}

/** @type {(status: Status) => Content[]} */
export function showEvents({events}) {
    const rows = events.map(({time, level, text}) => {
        // A block's hash would take three lines of a phone, and is whole in the list of blocks.
        const brief = text.replace(/\b([0-9a-f]{12})[0-9a-f]{46}([0-9a-f]{6})\b/g, '$1…$2');
        const isGrave = toneOf(level) !== 'plain';
        return html(
            'li', {'data-key': `${time} ${text}`}, html('time', {}, format.moment(time)),
            isGrave && icon(toneOf(level)),
            html('span', {}, isGrave && html('b', {}, `${level}: `), brief));
    });
    return [heading('Recent events'), showRows(rows.reverse(), 'None yet.')];
}
