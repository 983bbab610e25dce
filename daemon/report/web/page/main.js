// Asks the daemon for its status, again and again, and shows the answer.

import {indexAt, readChart, showChart} from './chart.js';
import {find, update, updateAlways} from './dom.js';
import * as format from './format.js';
import {showBlocks, showDevices, showEvents, showLatestBlock, showPools} from './lists.js';
import {headlineOf, showFacts, showHeadline, showOdds} from './overview.js';
import {daemonGone, findProblems, showProblem} from './problems.js';

// Milliseconds. The rate is a mean over five seconds, so asking more often would show little more.
const INTERVAL = 2000;
// A daemon that is stopped or cut off says nothing, so silence for this long counts as its end.
const PATIENCE = 5000;
const FIVE_MINUTES = 300;

/** @type {Status|null} */
let status = null;
/** @type {RateHistory|null} */
let history = null;
/** @type {number|null} */
let cursor = null;
const chart = find('#chart');

/** @type {(path: string) => Promise<any>} */
async function fetchJson(path) {
    const abort = new AbortController();
    setTimeout(() => abort.abort(), PATIENCE);
    const reply = await fetch(path, {signal: abort.signal});
    if (!reply.ok) throw new Error(`${path}: ${reply.status}`);
    return reply.json();
}

/** @type {() => Series} */
function chosenSeries() {
    const span = find('#spans :checked').getAttribute('value');
    if (history && (span === 'hour' || span === 'day')) return history[span];
    const rates = [...Array(FIVE_MINUTES).fill(0), ...status?.history ?? []].slice(-FIVE_MINUTES);
    return {step: 1, end: status?.time ?? 0, rates};
}

/** @type {(index: number|null) => void} */
function drawChart(index) {
    const series = chosenSeries();
    cursor = index === null ? null : Math.min(series.rates.length - 1, Math.max(0, index));
    updateAlways('#chart', [showChart(series, chart.clientWidth, chart.clientHeight, cursor)]);
    update('#reading', [readChart(series, cursor)]);
}

/** @type {(status: Status) => void} */
function show(status) {
    const problems = findProblems(status);
    const [tone, words] = headlineOf(status, problems);
    document.title = `${status.state === 'mining' ? format.rate(status.hashrate) + ' · ' : ''}` +
        `${words} · hashwarp`;
    find('main').hidden = false;
    updateAlways('#problems', problems.map(showProblem));
    updateAlways('#headline', showHeadline(status, tone, words));
    update('#about', [`${status.version} · up ${format.duration(status.uptime)}`]);
    update('#facts', showFacts(status));
    update('#latest-block', showLatestBlock(status));
    update('#odds', showOdds(status));
    update('#devices', showDevices(status));
    update('#pools', showPools(status));
    update('#blocks', showBlocks(status));
    update('#events', showEvents(status));
    drawChart(cursor);
}

/** @type {() => void} */
function showGone() {
    document.title = 'No answer · hashwarp';
    updateAlways('#problems', [showProblem(daemonGone(status))]);
    if (status) updateAlways('#headline', showHeadline(status, 'bad', 'No answer'));
}

/** @type {() => Promise<void>} */
async function poll() {
    const answer =
        await Promise.all(['status.json', 'history.json'].map(fetchJson)).catch(() => {});
    setTimeout(poll, INTERVAL);
    document.body.classList.toggle('gone', !answer);
    if (!answer) return showGone();
    if (status && status.version !== answer[0].version)
        return location.reload();  // the daemon was upgraded, and its page with it
    [status, history] = answer;
    show(answer[0]);
}

find('#spans').addEventListener('change', () => drawChart(null));
chart.addEventListener('pointermove', event => {
    const {left, width} = chart.getBoundingClientRect();
    drawChart(indexAt(chosenSeries(), width, event.clientX - left));
});
chart.addEventListener('pointerleave', () => drawChart(null));
chart.addEventListener('blur', () => drawChart(null));
chart.addEventListener('keydown', event => {
    const step = {ArrowLeft: -1, ArrowRight: 1}[event.key];
    if (step) drawChart(cursor === null ? Infinity : cursor + step);
});
new ResizeObserver(() => status && drawChart(cursor)).observe(chart);
poll();
