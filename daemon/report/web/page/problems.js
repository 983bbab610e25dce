// The daemon's list of problems, as banners. The page judges nothing, except that it gets no
// answer.

import {html} from './dom.js';
import * as format from './format.js';
import {icon, toneOf} from './parts.js';

// A banner names this many of the problems that it stands for, so a rig of 64 does not fill the
// page.
const NAMED = 3;

/** @type {(last: Status|null) => Problem} */
export function daemonGone(last) {
    return {
        kind: 'gone',
        subject: null,
        severity: 'error',
        since: 0,
        title: 'the daemon does not answer',
        cause: last ? `the figures below are old: they are from ${format.moment(last.time)}` : '',
        advice: 'check the network and "systemctl status hashwarp"; this page keeps trying',
    };
}

/**
 * Returns a line of the daemon's as a sentence, with its commands set apart.
 * @type {(line: string) => Element}
 */
function showSentence(line) {
    const parts = format.capitalized(line)
                      .replace(/[.?!]?$/, end => end || '.')
                      .split(/"((?:hashwarp|nvidia-smi|dmesg|systemctl)\b[^"]*)"/);
    return html('p', {}, ...parts.map((text, i) => i % 2 ? html('code', {}, text) : text));
}

/** @type {(problem: Problem) => Element} */
function showTitle({title, subject, since}) {
    const words = subject && title.startsWith(subject) ? title : format.capitalized(title);
    return html(
        'div', {class: 'heading'}, html('h2', {}, words),
        since > 0 && html('time', {}, format.moment(since)));
}

/** @type {(alike: Problem[]) => Element} */
function showBanner(alike) {
    const {kind, subject, severity, cause, advice} = alike[0];
    const named = alike.length > NAMED + 1 ? alike.slice(0, NAMED) : alike;
    return html(
        'section', {class: `problem ${toneOf(severity)}`, 'data-key': `${kind} ${subject}`},
        icon(toneOf(severity)),
        html(
            'div', {}, ...named.map(showTitle),
            named !== alike && html('h2', {}, `and ${alike.length - NAMED} more`),
            cause && showSentence(cause), showSentence(advice)));
}

/**
 * Problems share a banner only if they have the same cause and the same advice.
 * @type {(problems: Problem[]) => Element[]}
 */
export function showProblems(problems) {
    /** @type {Map<string, Problem[]>} */
    const groups = new Map();
    for (const problem of problems) {
        const key = [problem.kind, problem.cause, problem.advice].join('\n');
        groups.set(key, [...groups.get(key) ?? [], problem]);
    }
    return [...groups.values()].map(showBanner);
}
