// The found blocks: the latest, pages of older ones, the lost ones, and the search for one.

import {fetchJson} from './daemon.js';
import {find, html, update} from './dom.js';
import * as format from './format.js';
import {badge, heading, joined, note, reason, showRows, titled, toneOf} from './parts.js';

const PAGE_SIZE = 10;
// A block in one of these states pays nothing. The first two are what the daemon calls lost.
const LOST = ['rejected', 'orphaned'];
const UNPAID = [...LOST, 'stale'];

const field = /** @type {HTMLInputElement} */ (find('#find'));
const newer = /** @type {HTMLButtonElement} */ (find('#newer'));
const older = /** @type {HTMLButtonElement} */ (find('#older'));

/** @type {Status|null} */
let status = null;
/**
 * The hash of the last block of each page that the reader has turned. New blocks shift no page.
 * @type {string[]}
 */
let turned = [];
/** @type {FoundBlock[]} */
let shown = [];
// The query that the reader wants. A reply to any other comes too late, and is dropped.
let wanted = '';

/** @type {(block: FoundBlock) => string} */
function nameOf({height}) {
    return height === null ? 'A block' : `Block ${format.count(height)}`;
}

/** @type {(block: FoundBlock) => Content[]} */
function showWorth({state, reward_text: reward, confirmations}) {
    if (reward && UNPAID.includes(state))
        return [html('s', {}, format.amount(reward)), ' not earned'];
    return [joined(
        format.amount(reward), confirmations && format.counted(confirmations, 'confirmation'))];
}

/** @type {(block: FoundBlock) => Element} */
function showBlock(block) {
    const worth = showWorth(block);
    return html(
        'li', {'data-key': block.hash}, titled(nameOf(block), block.state),
        html(
            'p', {}, ...worth,
            `${worth[0] ? ' · found' : 'Found'} ${format.moment(block.time)} on ${block.source}`),
        note(html('code', {}, block.hash)), reason(toneOf(block.state), block.reason));
}

/**
 * Returns one line for the top of the page, since this is what a solo miner opens it for.
 * @type {(status: Status) => Content[]}
 */
export function showLatestBlock({found_blocks: blocks, time}) {
    return blocks.slice(-1).flatMap(block => {
        const age = format.duration(Math.max(1, time - block.time));
        return [
            html('a', {href: '#blocks'}, `${nameOf(block)} was found ${age} ago`),
            badge(block.state), note(...showWorth(block))
        ];
    });
}

/**
 * Reads a hash, or a height as people write it: "1234", "1,234", "Block #1 234".
 * @type {(text: string) => Record<string, string>|null}
 */
function readSearch(text) {
    const word = text.normalize('NFKC').replace(/^\s*(block)?\s*(#|0x)?|[\s,.'’_]/gi, '');
    if (/^[0-9a-f]{64}$/i.test(word)) return {hash: word};
    return /^[1-9]\d{0,8}$/.test(word) ? {height: word} : null;
}

/** @type {(states: string[]) => number} */
function countIn(states) {
    return states.reduce((total, state) => total + (status?.block_states[state] ?? 0), 0);
}

/** @type {(page: BlockPage, otherwise: string, total?: number) => void} */
function showPage({blocks, has_more: hasMore}, otherwise, total = 0) {
    shown = blocks;
    update('#block-list', [showRows(blocks.map(showBlock), otherwise)]);
    const pages = Math.max(turned.length + 1, Math.ceil(total / PAGE_SIZE));
    update(
        '#block-place',
        [`Page ${format.count(turned.length + 1)}${total ? ` of ${format.count(pages)}` : ''}`]);
    newer.disabled = !turned.length;
    older.disabled = !hasMore;
    find('#block-pages').hidden = !turned.length && !hasMore;
}

/** @type {() => Promise<void>} */
async function refresh() {
    if (!status) return;
    const state = find('#block-states :checked').getAttribute('value') ?? '';
    const isSearch = !!field.value.trim(), search = isSearch ? readSearch(field.value) : {};
    const total = countIn(state ? LOST : Object.keys(status.block_states));
    const nothing = {blocks: [], has_more: false};
    wanted = '';
    if (!search) return showPage(nothing, 'Type a height, or all 64 digits of a hash.');
    // The status has the latest blocks even while the disk cannot take them.
    if (!state && !isSearch && !turned.length) {
        const blocks = status.found_blocks.slice(-PAGE_SIZE).reverse();
        return showPage({blocks, has_more: total > blocks.length}, 'None yet.', total);
    }
    const after = turned[turned.length - 1] ?? '';
    const query = wanted =
        `${new URLSearchParams({state, after, limit: `${PAGE_SIZE}`, ...search})}`;
    const page = await fetchJson(`blocks.json?${query}`).catch(() => null);
    if (query !== wanted) return;
    if (!page) return showPage(nothing, 'The list of blocks cannot be read at present.');
    const which = state ? 'lost' : 'found';
    if (isSearch)
        showPage(page, `No ${which} block has that ${Object.keys(search)[0]}.`);
    else
        showPage(page, turned.length ? 'There are no older ones.' : 'No block is lost.', total);
}

/** @type {(latest: Status) => void} */
export function showBlocks(latest) {
    status = latest;
    const counts = Object.entries(latest.block_states)
                       .map(([state, count]) => count && `${format.count(count)} ${state}`);
    update('#block-counts', [heading('Found blocks', joined(...counts))]);
    find('#block-search').hidden = !counts.some(Boolean);
    refresh();
}

/** @type {(pages: string[]) => Promise<void>} */
async function turnTo(pages) {
    turned = pages;
    await refresh();
    if (find('#blocks').getBoundingClientRect().top < 0) find('#blocks').scrollIntoView();
}

find('#block-search').addEventListener('input', () => turnTo([]));
newer.addEventListener('click', () => turnTo(turned.slice(0, -1)));
older.addEventListener('click', () => {
    const last = shown[shown.length - 1].hash;
    if (!turned.includes(last)) turnTo([...turned, last]);
});
