// The horizontal axis of a run, by time or by frame.

const FRAMES_FOR_AN_AXIS = 100;
const MARK_SPACING = 16; // in pixels, at least

/** @typedef {{time: number[], name: string[], is_own?: number[]}} Marks */

/**
 * The value in `to` that lies where `value` lies in `from`. Both rise.
 * @param {number} value
 * @param {number[]} from
 * @param {number[]} to
 */
function interpolated(value, from, to) {
    let low = 0;
    let high = from.length - 1;
    while (high - low > 1) {
        const middle = (low + high) >> 1;
        [low, high] = from[middle] <= value ? [middle, high] : [low, middle];
    }
    return to[low] + (to[high] - to[low]) * (value - from[low]) / (from[high] - from[low] || 1);
}

/**
 * The part of a run that a picture shows: the places `from` and `to`, which are times or frames.
 * Dragging, or + and -, zooms; the arrows move.
 */
class RunAxis {
    /**
     * @param {SVGSVGElement} svg
     * @param {{start: number, end: number, frames: Frames}} run
     * @param {() => void} redraw
     * @param {(place: number) => void} click
     */
    constructor(svg, {start, end, frames}, redraw, click = () => {}) {
        const count = frames.frame[frames.frame.length - 1] || 0;
        this.svg = svg;
        this.times = [start, ...frames.time, Math.max(end, ...frames.time) + 1];
        this.frames = [0, ...frames.frame, count + 1];
        this.byFrame = count >= FRAMES_FOR_AN_AXIS;
        this.from = this.start();
        this.to = this.end();
        this.left = 0;
        this.right = 1;
        this.redraw = redraw;
        this.reset = button('Reset zoom', () => this.show(0, this.end()));
        this.reset.disabled = true;
        const unit = menu('Axis', ['By time', 'By frame'], () => {
            this.byFrame = unit.selectedIndex === 1;
            this.show(0, this.end());
        });
        unit.selectedIndex = Number(this.byFrame);
        this.controls = count ? [unit, this.reset] : [this.reset];
        svg.addEventListener('mousedown', event => this.drag(event, click));
        svg.addEventListener('keydown', event => this.press(event));
    }

    start() {
        return this.byFrame ? 0 : this.times[0];
    }

    end() {
        return (this.byFrame ? this.frames : this.times)[this.times.length - 1];
    }

    /** @param {number} time */
    place(time) {
        return this.byFrame ? interpolated(time, this.times, this.frames) : time;
    }

    /** @param {number} place */
    placeX(place) {
        return this.left + (place - this.from) / (this.to - this.from) * (this.right - this.left);
    }

    /** @param {number} time */
    x(time) {
        return this.placeX(this.place(time));
    }

    /** @param {number} time */
    clampedX(time) {
        return Math.min(Math.max(this.x(time), this.left), this.right);
    }

    /**
     * Whether any of the time from `first` to `last` is in view.
     * @param {number} first
     */
    shows(first, last = first) {
        return this.place(last) >= this.from && this.place(first) <= this.to;
    }

    /**
     * The index of the time that is drawn nearest to `place`.
     * @param {number[]} times
     * @param {number} place
     */
    nearest(times, place) {
        return nearest(times.map(time => this.place(time)), place);
    }

    /**
     * The frame that was under way; null in a run without frames.
     * @param {number} time
     */
    frameAt(time) {
        return this.frames.length > 2
            ? Math.floor(interpolated(time, this.times, this.frames)) : null;
    }

    /** Whether the page has the end of every frame, and not only of some. */
    hasEveryFrame() {
        return this.frames.every((frame, index) => frame === index);
    }

    /** @param {Pointer} event */
    placeAt(event) {
        const x = event.clientX - this.svg.getBoundingClientRect().left;
        const share = Math.min(Math.max((x - this.left) / (this.right - this.left), 0), 1);
        return this.from + share * (this.to - this.from);
    }

    /**
     * @param {number} from
     * @param {number} to
     */
    show(from, to) {
        const whole = this.end() - this.start();
        const length = Math.min(Math.max(to - from, this.byFrame ? 2 : 1000), whole);
        this.from = Math.min(Math.max(from, this.start()), this.end() - length);
        this.to = this.from + length;
        this.reset.disabled = length === whole;
        this.redraw();
    }

    /**
     * @param {MouseEvent} start
     * @param {(place: number) => void} click
     */
    drag(start, click) {
        if (start.button !== 0) {
            return;
        }
        const range = (/** @type {MouseEvent} */ event) =>
            [this.placeAt(start), this.placeAt(event)].sort((a, b) => a - b);
        const band = shape('rect', {height: '100%', opacity: 0.15});
        const move = (/** @type {MouseEvent} */ event) => {
            const [left, right] = range(event).map(place => this.placeX(place));
            this.svg.append(filled(band, {x: left, width: right - left}, []));
        };
        addEventListener('mousemove', move);
        addEventListener('mouseup', event => {
            removeEventListener('mousemove', move);
            band.remove();
            const [from, to] = range(event);
            if (this.placeX(to) - this.placeX(from) > 5) {
                this.show(from, to);
            } else {
                click(from);
            }
        }, {once: true});
    }

    /** @param {KeyboardEvent} event */
    press(event) {
        /** @type {Record<string, number[]>} How far each end moves, in quarters of the view. */
        const moves = {'+': [1, -1], '=': [1, -1], '-': [-2, 2], ArrowLeft: [-1, -1],
                       ArrowRight: [1, 1], Escape: [-this.end(), this.end()]};
        const move = moves[event.key];
        if (move && !event.ctrlKey && !event.altKey && !event.metaKey) {
            const quarter = (this.to - this.from) / 4;
            this.show(this.from + move[0] * quarter, this.to + move[1] * quarter);
            event.preventDefault();
        }
    }

    /**
     * @param {number} place
     * @param {number} step Between the ticks.
     */
    tickLabel(place, step) {
        if (this.byFrame) {
            return `${place < this.from + step ? 'frame ' : ''}${words(place, 'count')}`;
        }
        /** @type {[number, string][]} */
        const units = [[3600e9, 'h'], [60e9, 'min'], [1e9, 's'], [1e6, 'ms'], [1e3, 'µs']];
        const [size, name] = units.find(([each]) =>
            each <= 1e9 ? each <= this.to : step % each === 0) || [1, 'ns'];
        return place ? `${Number((place / size).toPrecision(12))} ${name}` : '0';
    }

    /** @param {number} y Of the labels. */
    drawTicks(y) {
        const step = tickStep((this.to - this.from) * 90 / (this.right - this.left),
                              this.byFrame ? 'count' : 'time');
        for (let place = Math.ceil(this.from / step) * step; place <= this.to; place += step) {
            const style = {x: this.placeX(place), y, 'text-anchor': 'middle', opacity: 0.7};
            this.svg.append(shape('text', style, this.tickLabel(place, step)));
        }
    }

    /**
     * The indexes of the marks in view that have room for a line. The program's own come before
     * "start" and "end", and its first and last before those between.
     * @param {Marks} marks
     */
    spacedMarks({time, is_own: isOwn}) {
        const inView = [...time.keys()].filter(mark => this.shows(time[mark]));
        const own = inView.filter(mark => !isOwn || isOwn[mark]);
        /** @type {number[]} */
        const spaced = [];
        for (const mark of [...own.slice(-1), ...own, ...inView.reverse()]) {
            const x = this.x(time[mark]);
            if (spaced.every(other => Math.abs(this.x(time[other]) - x) >= MARK_SPACING)) {
                spaced.push(mark);
            }
        }
        return spaced.sort((a, b) => a - b);
    }

    /**
     * Names that would run into the one before are left out.
     * @param {Marks} marks
     * @param {number} top
     * @param {number} bottom
     */
    drawMarks(marks, top, bottom) {
        let namesEnd = -Infinity;
        for (const mark of this.spacedMarks(marks)) {
            const x = this.x(marks.time[mark]);
            this.svg.append(rule(`M${x} ${top}V${bottom}`, {
                class: 'mark', 'data-mark': mark, 'stroke-dasharray': '2 3', opacity: 0.3}));
            const name = fitted(marks.name[mark], 140);
            const width = name.length * LETTER_WIDTH;
            const start = Math.min(Math.max(x - width / 2, this.left - 4), this.right + 20 - width);
            if (start > namesEnd) {
                namesEnd = start + width + 10;
                this.svg.append(shape('text', {x: start + width / 2, y: top - 6, opacity: 0.7,
                                               'text-anchor': 'middle'}, name));
            }
        }
    }
}
