// What the views share for drawing in SVG: shapes, legends and saving a picture.

const LETTER_WIDTH = 6.7;
const RED = '#e5484d';

/**
 * @template {keyof SVGElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
function shape(tag, attributes = {}, ...children) {
    const element = document.createElementNS('http://www.w3.org/2000/svg', tag);
    return filled(element, attributes, children);
}

function picture() {
    return shape('svg', {role: 'img', tabindex: 0, fill: 'currentColor', 'font-size': 12,
                         'font-family': 'system-ui, sans-serif'});
}

/**
 * @param {SVGSVGElement} svg
 * @param {number} width
 * @param {number} height
 * @param {string} caption What it is about to show, for screen readers and a saved copy.
 */
function clearPicture(svg, width, height, caption) {
    svg.replaceChildren();
    filled(svg, {width, height, 'aria-label': caption}, []);
}

/**
 * @param {string} path
 * @param {Attributes} attributes
 */
function rule(path, attributes) {
    return shape('path', {d: path, fill: 'none', stroke: 'currentColor', ...attributes});
}

/**
 * @param {string} text
 * @param {number} width In pixels.
 * @param {boolean} keepsEnd
 */
function fitted(text, width, keepsEnd = false) {
    const room = Math.floor(width / LETTER_WIDTH);
    if (text.length <= room) {
        return text;
    }
    return room < 3 ? '' : keepsEnd ? `…${text.slice(1 - room)}` : `${text.slice(0, room - 1)}…`;
}

/**
 * A round step, no less than `least`.
 * @param {number} least
 * @param {Unit} unit
 */
function tickStep(least, unit) {
    least = Math.max(least, 1);
    if (unit === 'bytes') {
        return 2 ** Math.ceil(Math.log2(least));
    }
    const base = unit !== 'time' || least <= 30e9 ? 1 : least > 1800e9 ? 3600e9 : 60e9;
    const power = base * 10 ** Math.floor(Math.log10(Math.max(least / base, 1)));
    return power * ([1, 2, 5].find(factor => factor * power >= least) || 10);
}

/** @typedef {[sample: SVGElement, name: string, click?: () => void]} LegendEntry */

/**
 * Draws entries in rows from `top` down, and gives where they end.
 * @param {SVGSVGElement} svg
 * @param {LegendEntry[]} entries Each sample fills 14 by 12 pixels.
 * @param {{left: number, right: number}} edges
 * @param {number} top
 */
function drawLegend(svg, entries, edges, top) {
    let x = edges.left;
    for (const [sample, name, click] of entries) {
        const label = shape('text', {x: 19, y: 10}, fitted(name, 420));
        const entry = shape('g', {class: 'legend'}, sample, label);
        svg.append(entry);
        if (click) {
            entry.setAttribute('cursor', 'pointer');
            entry.addEventListener('mousedown', event => event.stopPropagation());
            entry.addEventListener('click', click);
        }
        const width = label.getComputedTextLength() + 38;
        if (x > edges.left && x + width > edges.right) {
            x = edges.left;
            top += 20;
        }
        entry.setAttribute('transform', `translate(${x} ${top})`);
        x += width;
    }
    return top + 20;
}

/**
 * @param {string} address
 * @param {string} name
 */
function download(address, name) {
    make('a', {href: address, download: name}).click();
}

/**
 * A copy that stands alone, dark on white, under its caption and the page's title.
 * @param {SVGSVGElement} svg
 */
function pictureAddress(svg) {
    const HEAD = 46;
    const [width, height] = [svg.width.baseVal.value, svg.height.baseVal.value];
    const caption = svg.getAttribute('aria-label') || '';
    const copy = filled(picture(), {width, height: height + HEAD, color: '#1c2128'}, [
        shape('title', {}, caption),
        shape('rect', {width: '100%', height: '100%', fill: '#fff'}),
        shape('text', {x: 6, y: 18, 'font-weight': 'bold'}, fitted(caption, width * 0.88)),
        shape('text', {x: 6, y: 36, opacity: 0.7}, fitted(document.title, width - 12)),
        filled(/** @type {Element} */ (svg.cloneNode(true)), {y: HEAD}, [])]);
    const text = new XMLSerializer().serializeToString(copy);
    return `data:image/svg+xml,${encodeURIComponent(text)}`;
}

/**
 * @param {SVGSVGElement} svg
 * @param {string} name
 */
function saveButtons(svg, name) {
    const savePng = () => {
        const image = new Image();
        image.addEventListener('load', () => {
            const canvas = make('canvas', {width: image.width * 2, height: image.height * 2});
            const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext('2d'));
            pen.drawImage(image, 0, 0, canvas.width, canvas.height);
            download(canvas.toDataURL(), `${name}.png`);
        });
        image.src = pictureAddress(svg);
    };
    return make('span', {class: 'save'},
                button('Save SVG', () => download(pictureAddress(svg), `${name}.svg`)),
                button('Save PNG', savePng));
}
