// Uses a flame graph as a person would, and leaves what it saw in the document.
{
  const all = () => [...document.querySelectorAll('#boxes svg')];
  const box = name => all().find(b => b.querySelector('title').textContent.startsWith(name + ' ('));
  const textOf = id => document.getElementById(id).textContent;
  const widths = () => Object.fromEntries(all().map(b => [
    b.querySelector('title').textContent.replace(/ \([^(]*$/, ''),
    Math.round(b.querySelector('rect').getBoundingClientRect().width),
  ]));
  // At whatever is drawn in that place, so that a box which is misplaced or covered fails.
  const point = (name, type) => {
    const { x, y } = box(name).querySelector('rect').getBoundingClientRect();
    document.elementFromPoint(x + 2, y + 9).dispatchEvent(new MouseEvent(type, { bubbles: true }));
  };
  const find = text => {
    const field = document.getElementById('search');
    field.value = text;
    field.dispatchEvent(new Event('input'));
    return [textOf('matched'), all().filter(b => b.classList.contains('found')).length];
  };

  const seen = { first: widths() };
  point(MARKUP, 'mouseover');
  seen.hover = textOf('details');
  seen.label = box(MARKUP).querySelector('text').textContent;
  seen.searches = ['^(parse|lex)$', 'alert(1', ''].map(find);
  point('rare', 'click');
  seen.zoomed = widths();
  dispatchEvent(new KeyboardEvent('keydown', { key: 'Escape' }));
  seen.last = widths();
  seen.scripts = document.querySelectorAll('script').length;
  document.documentElement.setAttribute('data-seen', JSON.stringify(seen));
}
