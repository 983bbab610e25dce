// The parts of status.json and history.json that the page reads; docs/monitoring.md describes
// them. This file is for the type checker, and is not served.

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
    is_short: boolean;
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
    waiting: boolean;
}

interface Webhook {
    name: string;
    waiting: number;
    last_delivery: number|null;
    error: string;
}

interface Status {
    version: string;
    pid: number;
    state: string;
    time: number;
    uptime: number;
    hashrate: number;
    hashrate_1m: number;
    hashrate_15m: number;
    shares: Shares;
    best_share: number;
    last_accepted: number|null;
    expected_share_time: number|null;
    expected_block_time: number|null;
    lifetime: {best_share: number};
    devices: Device[];
    pools: Pool[];
    found_blocks: FoundBlock[];
    block_states: Record<string, number>;
    block_warning: string;
    warnings: {kind: string, text: string}[];
    notify: Webhook[];
    recent_shares: {verdict: string, pool: string}[];
    events: {time: number, level: string, text: string}[];
    history: number[];
}

// Rates at even steps, oldest first, of which the last is at the Unix time `end`. Where nothing
// was mined, the rate is 0.
interface Series {
    step: number;
    end: number;
    rates: number[];
}

interface RateHistory {
    hour: Series;
    day: Series;
}

interface Problem {
    tone: Tone;
    title: string;
    cause: string;
    fix: string;  // commands are between backquotes; it holds no foreign text
}
