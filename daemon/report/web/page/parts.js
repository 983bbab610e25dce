// The small pieces that several sections are made of.

import {html, svg} from './dom.js';

/** @type {Record<Tone, string[]>} */
const STATES = {
    good: ['mining', 'accepted', 'confirmed'],
    warn: ['paused', 'hot', 'waiting', 'stopping', 'stale', 'unanswered', 'warning'],
    bad: ['failed', 'parked', 'down', 'rejected', 'orphaned', 'error'],
    plain: [],
};

const RING = 'M8 1.5a6.5 6.5 0 1 0 0 13a6.5 6.5 0 1 0 0-13';

/** @type {Record<Tone, string>} */
const SHAPES = {
    good: `${RING}M5.2 8.2l2 2l3.6-4`,
    warn: 'M8 2L1.3 13.8h13.4zM8 6.5v3M8 11.6v.1',
    bad: 'M5.3 1.5h5.4l3.8 3.8v5.4l-3.8 3.8H5.3l-3.8-3.8V5.3zM6 6l4 4M10 6l-4 4',
    plain: `${RING}M5.5 8h5`,
};

/** @type {(state: string) => Tone} */
export function toneOf(state) {
    const tones = /** @type {Tone[]} */ (Object.keys(STATES));
    return tones.find(tone => STATES[tone].includes(state)) ?? 'plain';
}

/** @type {(tone: Tone) => Element} */
export function icon(tone) {
    return svg(
        'svg', {class: `icon ${tone}`, viewBox: '0 0 16 16', 'aria-hidden': 'true'},
        svg('path', {d: SHAPES[tone]}));
}

/** @type {(state: string) => Element} */
export function badge(state) {
    return html('span', {class: `badge ${toneOf(state)}`}, icon(toneOf(state)), state);
}

/** @type {(...content: Content[]) => Element} */
export function note(...content) {
    return html('p', {class: 'note'}, ...content);
}

/** @type {(tone: Tone, text: string) => Content} */
export function reason(tone, text) {
    return text && html('p', {class: `reason ${tone}`, 'data-key': 'reason'}, text);
}

/** @type {(title: string, state: string) => Element} */
export function titled(title, state) {
    return html('div', {class: 'heading'}, html('h3', {}, title), badge(state));
}

/** @type {(rows: Element[], otherwise: string) => Element} */
export function showRows(rows, otherwise) {
    return rows.length ? html('ul', {class: 'rows'}, ...rows) :
                         html('p', {class: 'empty'}, otherwise);
}

/**
 * Joins those of the details that there are.
 * @type {(...details: (string|number|boolean|null|undefined)[]) => string}
 */
export function joined(...details) {
    return details.filter(Boolean).join(' · ');
}

/** @type {(title: string, remark?: string) => Element} */
export function heading(title, remark = '') {
    return html('div', {class: 'heading'}, html('h2', {}, title), note(remark));
}

/**
 * Returns an entry for a <dl>.
 * @type {(name: string, value: Content, remark?: string) => Element}
 */
export function figure(name, value, remark = '') {
    return html(
        'div', {'data-key': name}, html('dt', {}, name), html('dd', {}, value),
        remark && html('dd', {class: 'note'}, remark));
}
