// What was born between two marks of the timeline, and how much of it is still alive.

/**
 * @param {TimelineData['marks']} marks
 * @param {number} mark
 */
function markName({name, number}, mark) {
    return fitted(name[mark], 280) + (number[mark] ? ` #${number[mark]}` : '');
}

class Survivors {
    /**
     * @param {TimelineData} data
     * @param {() => void} changed
     */
    constructor(data, changed) {
        this.data = data;
        this.changed = changed;
        const labels = data.marks.time.map(
            (time, mark) => `${markName(data.marks, mark)}, at ${words(time, 'time')}`);
        this.first = menu('First mark', labels, () => this.update());
        this.second = menu('Second mark', labels, () => this.update());
        /** @type {number | null} A mark that was clicked, until the other one is. */
        this.pending = null;
        this.result = make('div', {class: 'survivors'});
        this.element = make('section', {}, make('h2', {}, 'Born between two marks'),
                            controls('From', this.first, 'to', this.second), this.result);
        [this.first.selectedIndex, this.second.selectedIndex] = this.tellingPair();
        this.show();
    }

    /** The last cycle that is a step, or else the last cycle, or else the whole run. */
    tellingPair() {
        const marks = this.data.marks;
        const step = marks.is_step.lastIndexOf(1);
        const second = step > 0 ? step : marks.is_cycle.lastIndexOf(1);
        const first = second > 0 ? marks.is_cycle.lastIndexOf(1, second - 1) : -1;
        return first < 0 ? [0, marks.time.length - 1] : [first, second];
    }

    range() {
        return [this.first.selectedIndex, this.second.selectedIndex].sort((a, b) => a - b);
    }

    /**
     * The table stays as it is until there are two marks. The same one twice is none.
     * @param {number} mark
     */
    pick(mark) {
        if (this.pending === null || this.pending === mark) {
            this.pending = this.pending === null ? mark : null;
            this.changed();
            return;
        }
        this.first.selectedIndex = Math.min(this.pending, mark);
        this.second.selectedIndex = Math.max(this.pending, mark);
        this.update();
    }

    update() {
        this.pending = null;
        this.show();
        this.changed();
    }

    /**
     * For each origin, the bytes and the count that are left at each of `moments`.
     * @param {number[]} moments
     */
    tally(moments) {
        const [from, to] = this.range();
        const {origin, born, at, count, bytes} = this.data.cohorts;
        const sums = this.data.origins.what.map(
            (_, number) => ({number, left: moments.map(() => ({bytes: 0, count: 0}))}));
        born.forEach((mark, row) => moments.forEach((moment, column) => {
            if (mark > from && mark <= to && at[row] <= moment) {
                sums[origin[row]].left[column].bytes += bytes[row];
                sums[origin[row]].left[column].count += count[row];
            }
        }));
        return sums.filter(sum => sum.left[0].count > 0).sort(
            (a, b) => b.left[0].bytes - a.left[0].bytes || b.left[0].count - a.left[0].count);
    }

    show() {
        const [from, to] = this.range();
        const end = this.data.marks.time.length - 1;
        const lastOwn = this.data.marks.is_own.lastIndexOf(1);
        const moments = [...new Set([to, Math.max(to, lastOwn), end])];
        const sums = this.tally(moments);
        if (sums.length === 0) {
            this.result.replaceChildren(make('p', {class: 'muted'}, from === to
                ? 'Choose a second mark.'
                : 'Nothing that was born between these marks was alive at the second.'));
            return;
        }
        const number = (/** @type {number} */ value, /** @type {Unit} */ unit) =>
            make('td', {'data-n': value}, value || unit === 'count' ? words(value, unit) : '–');
        const heads = moments
            .flatMap(moment => [`alive at\n${markName(this.data.marks, moment)}`, 'count'])
            .map(label => make('th', {class: 'number'}, label));
        const rows = sums.map(sum => make('tr', {},
            make('td', {}, this.data.origins.what[sum.number]),
            make('td', {}, ...frameNodes(this.data.origins.site[sum.number])),
            ...sum.left.flatMap(
                left => [number(left.bytes, 'bytes'), number(left.count, 'count')])));
        const head = make('tr', {}, make('th', {}, 'what'), make('th', {}, 'site'), ...heads);
        const holder = make('div', {class: 'table'},
                            make('table', {}, make('thead', {}, head), make('tbody', {}, ...rows)));
        this.result.replaceChildren(holder);
        new Table(holder);
    }
}
