// The hash rate over time, as SVG drawn to the pixel.

import {svg} from './dom.js';
import * as format from './format.js';

// Pixels around the plot, which hold the axes' labels.
const MARGIN = {
    left: 40,
    right: 4,
    top: 26,
    bottom: 22
};
// Pixels for each label on the time axis, with room to spare between two.
const LABEL_WIDTH = 52;
// The seconds between two labels that a clock's reader expects.
const TIME_STEPS = [60, 120, 300, 600, 900, 1800, 3600, 7200, 10800, 21600, 43200];

/** @type {(series: Series, index: number) => number} */
function timeAt({end, step, rates}, index) {
    return end - step * (rates.length - 1 - index);
}

/**
 * Returns the rates at which to draw grid lines: a few round ones, from 0 to above the peak.
 * @type {(peak: number) => number[]}
 */
function rateTicks(peak) {
    const decade = 10 ** Math.floor(Math.log10(peak / 4));
    const step = decade * ([1, 2, 2.5, 5].find(each => 4 * each * decade >= peak) ?? 10);
    return Array.from({length: Math.ceil(peak / step) + 1}, (_, i) => i * step);
}

/**
 * Returns round times of the local clock from `start` to `end`, at most `room` of them.
 * @type {(start: number, end: number, room: number) => number[]}
 */
function timeTicks(start, end, room) {
    const step = TIME_STEPS.find(each => (end - start) / each <= room) ?? format.DAY;
    const zone = 60 * new Date(1000 * end).getTimezoneOffset();
    const ticks = [];
    for (let time = Math.ceil((start - zone) / step) * step + zone; time <= end; time += step)
        ticks.push(time);
    return ticks;
}

/**
 * Returns the indices of each unbroken stretch in which something was mined.
 * @type {(rates: number[]) => number[][]}
 */
function stretches(rates) {
    /** @type {number[][]} */
    const found = [];
    rates.forEach((rate, i) => {
        if (rate && !rates[i - 1]) found.push([]);
        if (rate) found[found.length - 1].push(i);
    });
    return found;
}

/**
 * Returns the index of the point that is nearest to `x`, in a chart `width` pixels wide.
 * @type {(series: Series, width: number, x: number) => number}
 */
export function indexAt({rates}, width, x) {
    const part = (x - MARGIN.left) / (width - MARGIN.left - MARGIN.right);
    return Math.round(Math.min(1, Math.max(0, part)) * (rates.length - 1));
}

/**
 * `cursor` is the index of the point that is being read, if any.
 * @type {(series: Series, width: number, height: number, cursor: number|null) => Element}
 */
export function showChart(series, width, height, cursor) {
    const {rates} = series;
    const [left, right] = [MARGIN.left, width - MARGIN.right];
    const [top, bottom] = [MARGIN.top, height - MARGIN.bottom];
    const ticks = rateTicks(Math.max(4, ...rates));
    const ceiling = ticks[ticks.length - 1], start = timeAt(series, 0);
    const [unit, prefix] = format.scale(ceiling);
    /** @type {(time: number) => number} */
    const x = time => left + (right - left) * (time - start) / (series.end - start);
    /** @type {(rate: number) => number} */
    const y = rate => bottom - (bottom - top) * rate / ceiling;
    /** @type {(index: number, rate: number) => string} */
    const point = (index, rate) => `${x(timeAt(series, index)).toFixed(1)} ${y(rate).toFixed(1)}`;

    let curve = '', area = '';
    for (const indices of stretches(rates)) {
        const line = indices.map(i => point(i, rates[i])).join('L');
        curve += `M${line}h0`;  // h0 draws a stretch of one point as a dot
        area += `M${point(indices[0], 0)}L${line}V${bottom}z`;
    }
    const times = timeTicks(start, series.end, (right - left) / LABEL_WIDTH)
                      .filter(time => x(time) < width - LABEL_WIDTH / 4);
    const grid = ticks.map(rate => `M${left} ${Math.round(y(rate)) + 0.5}H${right}`).join('') +
        times.map(time => `M${x(time)} ${bottom}v5`).join('');
    /** @type {(across: number, down: number, anchor: string, text: string) => Element} */
    const label = (across, down, anchor, text) =>
        svg('text', {x: across, y: down, 'text-anchor': anchor}, text);
    return svg(
        'svg', {width, height}, svg('path', {class: 'grid', d: grid}),
        svg('path', {class: 'area', d: area}), svg('path', {class: 'curve', d: curve}),
        label(left - 8, 10, 'end', `${prefix}H/s`),
        ...ticks.map(
            rate => label(left - 8, y(rate) + 4, 'end', format.significant(rate / unit, 3))),
        ...times.map(time => label(x(time), height - 4, 'middle', format.clock(time).slice(0, 5))),
        cursor !== null && svg('path', {class: 'cursor', d: `M${point(cursor, 0)}V${top}`}));
}

/**
 * Returns the chart in words: the point at the cursor, or else the whole.
 * @type {(series: Series, cursor: number|null) => string}
 */
export function readChart(series, cursor) {
    if (cursor !== null) {
        const rate = series.rates[cursor];
        return `${format.clock(timeAt(series, cursor))}: ` +
            (rate ? format.rate(rate) : 'nothing was mined');
    }
    const mined = series.rates.filter(Boolean);
    if (!mined.length) return 'Nothing was mined in this time.';
    const mean = mined.reduce((sum, rate) => sum + rate) / mined.length;
    return `Mean ${format.rate(mean)} while mining, peak ${format.rate(Math.max(...mined))}`;
}
