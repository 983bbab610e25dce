// What the blocks have earned, what the electricity costs, and what each chain may be expected to
// pay.

import {html} from './dom.js';
import * as format from './format.js';
import {figure, heading, joined, note, showRows} from './parts.js';

const JOULES_PER_KWH = 3.6e6;

/** @type {(title: string, remark: string, key: string, figures: Content[]) => Element} */
function showRow(title, remark, key, figures) {
    return html(
        'li', {'data-key': key},
        html('div', {class: 'heading'}, html('h3', {}, title), note(remark)),
        html('dl', {class: 'sums'}, ...figures));
}

/**
 * It is not known when the reward of an unknown coin can be spent.
 * @type {(total: Total) => Element}
 */
function showTotal(total) {
    const {coin, chain, chain_title: title, network, genesis} = total;
    return showRow(
        `${title} ${network}`.trim(), format.counted(total.blocks, 'block'),
        `${chain} ${network} ${genesis}`, [
            figure(coin ? 'Spendable' : 'Confirmed', format.amount(total.confirmed_text)),
            figure('Maturing', format.amount(total.maturing_text)),
        ]);
}

/**
 * A pool's block pays the pool, and adds nothing to the amounts.
 * @type {(status: Status) => Content[]}
 */
export function showEarnings({totals}) {
    const paying = totals.filter(total => total.confirmed_units || total.maturing_units);
    if (!paying.length) return [];
    return [heading('Earned', 'over all runs'), showRows(paying.map(showTotal), '')];
}

/** @type {(joules: number) => string} */
function energy(joules) {
    const kwh = joules / JOULES_PER_KWH;
    return kwh < 1 ? `${format.significant(1000 * kwh, 3)} Wh` :
                     `${format.significant(kwh, 4)} kWh`;
}

/** @type {(pool: Pool, isShared: boolean) => Element} */
function showForecast(pool, isShared) {
    const {name, coins_per_day: coins, cost_per_block: cost} = pool;
    // An amount's text has the coin's name as people read it, which marks a test coin as such.
    const coin = pool.reward_text?.replace(/^\S+ /, '');
    const chain = pool.chain_title && `${pool.chain_title} ${pool.network}`.trim();
    const condition = !pool.active ? 'if it were mined' : isShared && 'if it got all the work';
    return showRow(name, joined(chain, condition), name, [
        coins !== null &&
            figure('Expected in a day', `${format.quantity(coins)} ${coin}`, '24 h of mining'),
        cost !== null && figure('Electricity for a block', format.price(cost)),
    ]);
}

/** @type {(status: Status) => Content[]} */
export function showCost(status) {
    const {power, energy_joules: joules, cost_per_day: cost, electricity_price: price} = status;
    const forecasts = status.pools.filter(
        pool =>
            pool.coins_per_day !== null || (pool.cost_per_block !== null && pool.payout.is_solo));
    const isShared = status.pools.filter(pool => pool.active).length > 1;
    const ever = status.lifetime.energy_joules ?? 0;
    const figures = [
        power !== null && figure('Power', `${format.count(Math.round(power))} W`),
        !!joules &&
            figure(
                'Energy in this run', energy(joules),
                ever > 1.01 * joules ? `${energy(ever)} in all` : ''),
        cost !== null && figure('Cost of a day', format.price(cost), '24 h at this power'),
    ].filter(Boolean);
    if (!figures.length && !forecasts.length) return [];
    const title = !forecasts.length ? 'Energy' : figures.length ? 'Energy and yield' : 'Yield';
    return [
        heading(
            title,
            figures.length ? joined('GPUs only', price && `${format.price(price)} a kWh`) : ''),
        figures.length > 0 && html('dl', {class: 'sums'}, ...figures),
        forecasts.length > 0 && showRows(forecasts.map(pool => showForecast(pool, isShared)), ''),
    ];
}
