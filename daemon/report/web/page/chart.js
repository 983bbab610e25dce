// The hash rate over time, as SVG drawn to the pixel. A strip below the curve shows how each
// point's time was spent.

import {html, svg} from './dom.js';
import * as format from './format.js';
import {ACTIVITIES, ACTIVITY_NAMES, sum} from './series.js';

// Pixels around the plot, which hold the axes' labels and the strip.
const MARGIN = {
    left: 40,
    right: 2,
    top: 24,
    bottom: 34
};
const STRIP = {
    gap: 4,
    height: 8
};
// Pixels for each label on the time axis, with room to spare between two.
const LABEL_WIDTH = 64;
// The seconds between two labels that a clock's reader expects, and the days.
const TIME_STEPS = [15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 10800, 21600, 43200];
const DAY_STEPS = [1, 2, 3, 5, 7, 10];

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
 * Returns round times of the local clock from `start` to `end`, at most `room` of them, and their
 * labels. Midnight is labelled with its date.
 * @type {(start: number, end: number, room: number) => [number, string][]}
 */
function timeTicks(start, end, room) {
    const least = (end - start) / room, step = TIME_STEPS.find(each => each >= least);
    const days = DAY_STEPS.find(each => each * format.DAY >= least) ?? 15;
    const date = new Date(1000 * end), times = [];
    if (step) {
        const zone = 60 * date.getTimezoneOffset();
        for (let time = Math.ceil((start - zone) / step) * step + zone; time <= end; time += step)
            times.push(time);
    } else {
        for (date.setHours(0, 0, 0, 0); + date >= 1000 * start; date.setDate(date.getDate() - days))
            times.push(+date / 1000);
    }
    return times.map(time => {
        const clock = format.clock(time);
        const label = clock.slice(0, step && step < 60 ? undefined : 'hh:mm'.length);
        return [time, !step || clock === '00:00:00' ? format.date(time) : label];
    });
}

/**
 * Returns each unbroken stretch of points that pass the test.
 * @type {(points: Point[], test: (point: Point) => boolean) => Point[][]}
 */
function stretches(points, test) {
    /** @type {Point[][]} */
    const found = [];
    points.forEach((point, i) => {
        if (test(point) && !(i && test(points[i - 1]))) found.push([]);
        if (test(point)) found[found.length - 1].push(point);
    });
    return found;
}

/**
 * Returns the point at `x`, or the nearest, in a chart `width` pixels wide.
 * @type {(points: Point[], width: number, x: number) => Point}
 */
export function pointAt(points, width, x) {
    const last = points[points.length - 1];
    const part = (x - MARGIN.left) / (width - MARGIN.left - MARGIN.right);
    const time = points[0].start + part * (last.stop - points[0].start);
    return points.find(point => point.stop > time) ?? last;
}

/** @typedef {{x: (time: number) => number, y: (rate: number) => number, top: number}} Scale */

/** @type {(scale: Scale, start: number, stop: number, top: number, bottom: number) => string} */
function box({x}, start, stop, top, bottom) {
    return `M${x(start).toFixed(1)} ${top.toFixed(1)}H${x(stop).toFixed(1)}V${bottom.toFixed(1)}` +
        `H${x(start).toFixed(1)}z`;
}

/** @type {(points: Point[], scale: Scale) => Element[]} */
function showCurve(points, {x, y}) {
    /** @type {(time: number, rate: number) => string} */
    const at = (time, rate) => `${x(time).toFixed(1)} ${y(rate).toFixed(1)}`;
    let curve = '', area = '';
    for (const stretch of stretches(points, point => point.rate > 0)) {
        const first = stretch[0], last = stretch[stretch.length - 1];
        const middles = stretch.map(({start, stop, rate}) => at((start + stop) / 2, rate));
        const line = [at(first.start, first.rate), ...middles, at(last.stop, last.rate)].join('L');
        curve += `M${line}`;
        area += `M${at(first.start, 0)}L${line}V${y(0)}z`;
    }
    return [svg('path', {class: 'area', d: area}), svg('path', {class: 'curve', d: curve})];
}

/**
 * Where nothing was mined, the plot is shaded for what took most of the time instead.
 * @type {(points: Point[], scale: Scale) => Element[]}
 */
function showBands(points, scale) {
    /** @type {(point: Point) => Activity} */
    const mainOf = point => ACTIVITIES.reduce((a, b) => point[b] > point[a] ? b : a);
    return ACTIVITIES.slice(1).map(activity => {
        const boxes =
            stretches(points, point => !point.rate && mainOf(point) === activity)
                .map(
                    each => box(
                        scale, each[0].start, each[each.length - 1].stop, scale.top, scale.y(0)));
        return svg('path', {class: `band ${activity}`, d: boxes.join('')});
    });
}

/** @type {(points: Point[], scale: Scale) => Element[]} */
function showStrip(points, scale) {
    const tops = points.map(() => scale.y(0) + STRIP.gap);
    return ACTIVITIES.map(activity => {
        const boxes = points.map((point, i) => {
            const top = tops[i];
            if (!point[activity]) return '';
            tops[i] += STRIP.height * point[activity] / (point.running + point.absent);
            return box(scale, point.start, point.stop, top, tops[i]);
        });
        return svg('path', {class: `strip ${activity}`, d: boxes.join('')});
    });
}

/** @type {(point: Point, scale: Scale) => Element} */
function showCursor({start, stop, rate}, {x, y, top}) {
    const middle = x((start + stop) / 2);
    return svg(
        'g', {class: 'cursor'},
        svg('path', {d: `M${middle} ${top}V${y(0) + STRIP.gap + STRIP.height}`}),
        rate > 0 && svg('circle', {cx: middle, cy: y(rate), r: 4.5}));
}

/**
 * `cursor` is the point that is being read, if any.
 * @type {(points: Point[], width: number, height: number, cursor: Point|undefined) => Element}
 */
export function showChart(points, width, height, cursor) {
    const [left, right] = [MARGIN.left, width - MARGIN.right];
    const [top, bottom] = [MARGIN.top, height - MARGIN.bottom];
    const [start, end] = [points[0].start, points[points.length - 1].stop];
    const ticks = rateTicks(Math.max(4, ...points.map(point => point.rate)));
    const ceiling = ticks[ticks.length - 1];
    const [unit, prefix] = format.scale(ceiling);
    /** @type {Scale} */
    const scale = {
        x: time => left + (right - left) * (time - start) / (end - start),
        y: rate => bottom - (bottom - top) * rate / ceiling,
        top,
    };
    const {x, y} = scale;
    const times = timeTicks(start, end, (right - left) / LABEL_WIDTH)
                      .filter(([time]) => x(time) < width - LABEL_WIDTH / 4);
    const grid = ticks.map(rate => `M${left} ${Math.round(y(rate)) + 0.5}H${right}`).join('') +
        times.map(([time]) => `M${x(time)} ${bottom + STRIP.gap + STRIP.height}v5`).join('');
    /** @type {(across: number, down: number, anchor: string, text: string) => Element} */
    const label = (across, down, anchor, text) =>
        svg('text', {x: across, y: down, 'text-anchor': anchor}, text);
    const hatching =
        svg('pattern', {id: 'hatching', width: 6, height: 6, patternUnits: 'userSpaceOnUse'},
            svg('path', {d: 'M-1 1l2-2M0 6l6-6M5 7l2-2'}));
    return svg(
        'svg', {width, height}, hatching, ...showBands(points, scale),
        svg('path', {class: 'grid', d: grid}), ...showCurve(points, scale),
        ...showStrip(points, scale), label(left - 8, 10, 'end', `${prefix}H/s`),
        ...ticks.map(
            rate => label(left - 8, y(rate) + 4, 'end', format.significant(rate / unit, 3))),
        ...times.map(([time, text]) => label(x(time), height - 4, 'middle', text)),
        !!cursor && showCursor(cursor, scale));
}

/**
 * Returns the key to the chart's shades, with the time that each stands for.
 * @type {(points: Point[]) => Element[]}
 */
export function showLegend(points) {
    return ACTIVITIES.flatMap(activity => {
        const seconds = sum(points, point => point[activity]);
        if (seconds < 1) return [];
        const swatch =
            svg('svg', {width: 12, height: 12, 'aria-hidden': 'true'},
                svg('rect', {class: `strip ${activity}`, width: 12, height: 12, rx: 3}));
        return html(
            'li', {'data-key': activity}, swatch, `${ACTIVITY_NAMES[activity]} `,
            html('b', {}, format.duration(seconds)));
    });
}
