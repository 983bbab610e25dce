// The card of the hash rate: the choice of a span, and reading points by finger, mouse or keyboard.

import {pointAt, showChart, showLegend} from './chart.js';
import {find, html, update, updateAlways} from './dom.js';
import {pointsOf, readAll, readPoint} from './series.js';

const chart = find('#chart');
/** @type {RateHistory|null} */
let history = null;
/** @type {Point[]} */
let points = [];
// These are the starts of points, so each stays with its time while the chart moves on. A tap, a
// click or a key chooses a point. A mouse that only hovers shows another for as long as it does.
let chosen = NaN, hovered = NaN;

/** @type {() => Point|undefined} */
function cursor() {
    return points.find(({start}) => start === hovered) ??
        points.find(({start}) => start === chosen);
}

/** @type {() => void} */
function draw() {
    if (!points.length) return;
    const point = cursor();
    const [value, words] = point ? readPoint(point) : readAll(points);
    updateAlways('#chart', [showChart(points, chart.clientWidth, chart.clientHeight, point)]);
    update('#reading', [html('b', {}, value), ` ${words}`]);
    update('#legend', showLegend(points));
    chart.setAttribute('aria-valuemax', String(points.length));
    chart.setAttribute('aria-valuenow', String(point ? points.indexOf(point) + 1 : 0));
    chart.setAttribute('aria-valuetext', point ? `${value}, ${words}` : 'No point is chosen');
}

/** @type {(latest: RateHistory) => void} */
export function showRate(latest) {
    history = latest;
    points = pointsOf(latest, /** @type {Span} */ (find('#spans :checked').getAttribute('value')));
    draw();
}

/** @type {(start: number) => void} */
function choose(start) {
    [chosen, hovered] = [start, NaN];
    draw();
}

/** @type {(event: PointerEvent) => void} */
function onPointer(event) {
    if (!points.length) return;
    const {left, width} = chart.getBoundingClientRect();
    const {start} = pointAt(points, width, event.clientX - left);
    if (event.buttons) return choose(start);
    hovered = start;
    draw();
}

/** @type {(event: KeyboardEvent) => void} */
function onKey(event) {
    const count = points.length, leap = Math.ceil(count / 12), step = event.shiftKey ? leap : 1;
    /** @type {Record<string, number>} */
    const moves = {
        ArrowLeft: -step,
        ArrowRight: step,
        PageUp: -leap,
        PageDown: leap,
        Home: -count,
        End: count
    };
    if (event.key === 'Escape') choose(NaN);
    if (!(event.key in moves) || !count || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    const point = cursor(), index = (point ? points.indexOf(point) : count) + moves[event.key];
    choose(points[Math.min(count - 1, Math.max(0, index))].start);
}

chart.addEventListener('pointerdown', onPointer);
chart.addEventListener('pointermove', onPointer);
chart.addEventListener('pointerleave', () => choose(chosen));
chart.addEventListener('keydown', onKey);
chart.addEventListener('blur', () => choose(NaN));
find('#spans').addEventListener('change', () => {
    chosen = NaN;
    if (history) showRate(history);
});
new ResizeObserver(draw).observe(chart);
