// The parts of the daemon's replies that the page reads; docs/monitoring.md and docs/web.md
// describe them. This file is for the type checker, and is not served.

type Tone = 'good'|'warn'|'bad'|'plain';
type Content = Node|string|false;

interface Shares {
    accepted: number;
    rejected: number;
    stale: number;
    unanswered: number;
    withheld: number;
}

interface Device {
    id: string;
    name: string;
    state: string;
    reason: string;
    hashrate: number;
    paused_until: number|null;
    hardware_errors: number;
    temperature: number|null;
    power: number|null;
    joules_per_gigahash: number|null;
}

interface Payout {
    decoded: boolean;
    height: number|null;
    reward: number|null;
    paid: number|null;
    address: string;
    is_solo: boolean;
    warning: string;
}

interface Pool {
    name: string;
    url: string;
    user: string;
    protocol: string;
    chain_title: string|null;
    network: string|null;
    reward_text: string|null;
    checked: boolean|null;
    coins_per_day: number|null;
    cost_per_block: number|null;
    rest_until: number|null;
    state: string;
    active: boolean;
    up: boolean;
    reason: string;
    last_reject: string;
    difficulty: number|null;
    network_difficulty: number|null;
    latency: number|null;
    shares: Shares;
    payout: Payout;
}

interface FoundBlock {
    time: number;
    height: number|null;
    hash: string;
    reward_text: string;
    source: string;
    state: string;
    confirmations: number|null;
    reason: string;
}

interface Total {
    coin: string;
    chain: string;
    chain_title: string;
    network: string;
    genesis: string;
    blocks: number;
    confirmed_units: number;
    maturing_units: number;
    confirmed_text: string;
    maturing_text: string;
}

interface Problem {
    kind: string;
    subject: string|null;
    severity: string;
    since: number;
    title: string;
    cause: string;
    advice: string;
}

interface Status {
    version: string;
    state: string;
    time: number;
    uptime: number;
    hashrate: number;
    hashrate_15m: number;
    shares: Shares;
    best_hash: number;
    expected_share_time: number|null;
    expected_block_time: number|null;
    power: number|null;
    energy_joules: number|null;
    electricity_price: number|null;
    cost_per_day: number|null;
    lifetime: {best_share: number, energy_joules: number|null};
    devices: Device[];
    pools: Pool[];
    found_blocks: FoundBlock[];
    block_states: Record<string, number>;
    totals: Total[];
    problems: Problem[];
    events: {time: number, level: string, text: string}[];
}

// Points at even steps, oldest first, of which the last begins at the Unix time `end`.
interface Series {
    step: number;
    end: number;
    rates: number[];
    mining: number[];
    resting: number[];
    stalled: number[];
}

type Span = 'minutes'|'hour'|'day'|'week'|'month';
type RateHistory = Record<Span, Series>&{time: number};

interface BlockPage {
    blocks: FoundBlock[];
    has_more: boolean;
}

// The rest is the page's own. A point has the seconds that it spent on each activity.
type Activity = 'mining'|'resting'|'stalled'|'absent';
type Point = Record<Activity, number>&{start: number, stop: number, rate: number, running: number};
