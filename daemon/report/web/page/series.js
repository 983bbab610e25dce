// What the points of the history mean: their times, their sums, and the words for them.

import * as format from './format.js';

/** @type {Record<Activity, string>} */
export const ACTIVITY_NAMES = {
    mining: 'Mining',
    resting: 'Resting',
    stalled: 'Unable to mine',
    absent: 'Not running',
};
export const ACTIVITIES = /** @type {Activity[]} */ (Object.keys(ACTIVITY_NAMES));

// Seconds. A point lacks less than this by the rounding of its parts alone.
const ROUNDING = 0.2;
// A history that has only just begun still gets this part of its span.
const LEAST_PART = 1 / 6;

/** @type {(series: Series, now: number) => Point[]} */
function allPoints({step, end, rates, mining, resting, stalled}, now) {
    return rates.map((rate, i) => {
        const start = end - step * (rates.length - 1 - i), stop = Math.min(start + step, now);
        const running = mining[i] + resting[i] + stalled[i], lacking = stop - start - running;
        const absent = lacking > ROUNDING ? lacking : 0;
        return {
            start,
            stop,
            rate,
            running,
            mining: mining[i],
            resting: resting[i],
            stalled: stalled[i],
            absent
        };
    });
}

/** @type {(points: Point[], value: (point: Point) => number) => number} */
export function sum(points, value) {
    return points.reduce((total, point) => total + value(point), 0);
}

/**
 * Returns a span's points, oldest first. It leaves out the time before anything was recorded.
 * @type {(history: RateHistory, span: Span) => Point[]}
 */
export function pointsOf(history, span) {
    const [points, month] =
        [history[span], history.month].map(each => allPoints(each, history.time));
    const older = sum(month, point => point.running) - sum(points, point => point.running);
    const first = older > history[span].step ? 0 : points.findIndex(point => point.running);
    const shown = points.slice(Math.min(Math.max(0, first), (1 - LEAST_PART) * points.length));
    return shown.filter(point => point.stop > point.start);
}

/**
 * Returns a range of time and what was done in it.
 * @type {(point: Point) => [string, string]}
 */
export function readPoint(point) {
    const parts =
        ACTIVITIES.filter(activity => point[activity] > 0.01 * (point.stop - point.start));
    const times = parts.map(
        part => ACTIVITY_NAMES[part].toLowerCase() +
            (parts.length > 1 ? ` ${format.duration(point[part])}` : ''));
    const range = format.range(point.start, point.stop);
    if (point.rate)
        return [format.rate(point.rate), [range, ...parts.length > 1 ? times : []].join(' · ')];
    return parts.length === 1 ? [ACTIVITY_NAMES[parts[0]], range] :
                                ['Nothing mined', [range, ...times].join(' · ')];
}

/**
 * Returns the same for all of the points.
 * @type {(points: Point[]) => [string, string]}
 */
export function readAll(points) {
    const mining = sum(points, point => point.mining);
    const since = `since ${format.roughMoment(points[0].start)}`;
    if (!mining) return ['Nothing mined', since];
    const mean = sum(points, point => point.rate * point.running) / mining;
    return [format.rate(mean), `mean while mining, ${since}`];
}
