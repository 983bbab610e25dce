// Asks the daemon for its status, again and again, and shows the answer.

import {showBlocks, showLatestBlock} from './blocks.js';
import {fetchJson} from './daemon.js';
import {find, update, updateAlways} from './dom.js';
import * as format from './format.js';
import {showDevices, showEvents, showPools} from './lists.js';
import {showCost, showEarnings} from './money.js';
import {showOdds} from './odds.js';
import {headlineOf, showFacts, showHeadline} from './overview.js';
import {daemonGone, showProblems} from './problems.js';
import {showRate} from './rate.js';

// Milliseconds. The rate is a mean over five seconds, so asking more often would show little more.
const INTERVAL = 2000;

/** @type {Status|null} */
let status = null;

/** @type {(status: Status, history: RateHistory) => void} */
function show(status, history) {
    const [tone, words] = headlineOf(status);
    document.title = `${status.state === 'mining' ? format.rate(status.hashrate) + ' · ' : ''}` +
        `${words} · hashwarp`;
    find('main').hidden = false;
    find('#held').hidden = true;
    updateAlways('#problems', showProblems(status.problems));
    updateAlways('#headline', showHeadline(status, tone, words));
    update('#about', [`${status.version} · up ${format.duration(status.uptime)}`]);
    update('#facts', showFacts(status));
    update('#latest-block', showLatestBlock(status));
    update('#earnings', showEarnings(status));
    update('#cost', showCost(status));
    update('#odds', showOdds(status));
    update('#devices', showDevices(status));
    update('#pools', showPools(status));
    update('#events', showEvents(status));
    showBlocks(status);
    showRate(history);
}

/** @type {() => void} */
function showGone() {
    document.title = 'No answer · hashwarp';
    updateAlways('#problems', showProblems([daemonGone(status)]));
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
    status = answer[0];
    show(answer[0], answer[1]);
}

update('#zone', [`your time zone, ${Intl.DateTimeFormat().resolvedOptions().timeZone}`]);
poll();
