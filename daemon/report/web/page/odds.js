// The chances of a block, and how near the best hash has come.

import {html, svg} from './dom.js';
import * as format from './format.js';
import {figure, heading, note} from './parts.js';

/**
 * Returns how many leading zero bits a hash of this difficulty has.
 * @type {(difficulty: number) => number}
 */
function zeroBits(difficulty) {
    return Math.max(0, 32 + Math.log2(difficulty));
}

/** @type {(status: Status) => Content[]} */
function showBestHash(status) {
    const best = status.best_hash;
    const pool = status.pools.find(each => each.active) ?? status.pools.find(each => each.up);
    const needed = pool?.network_difficulty ?? null;
    const part = best && needed ? Math.min(1, zeroBits(best) / (zeroBits(needed) || 1)) : 0;
    let words = best ? 'The network’s difficulty comes with a job.' : 'This run has none yet.';
    if (best && needed)
        words = best >= needed ? 'That would be enough for a block now.' :
                                 `A block needs ${format.roughly(needed / best)} times as much. ` +
                'The scale is logarithmic.';
    return [
        html('h2', {id: 'best'}, 'Best hash'),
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
    const active = status.pools.filter(pool => pool.active);
    const isPooled = active.length > 0 &&
        active.every(
            ({protocol, payout}) =>
                protocol !== 'node' && payout.decoded && !payout.paid && !payout.is_solo);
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
        isPooled && note('Its reward would go to the pool.'),
        ...showBestHash(status),
    ];
}
