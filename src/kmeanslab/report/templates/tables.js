// Lets a reader filter and sort the long tables. The page is whole without it.
const number = text => Number(text.replace(/[,%]/g, "").replaceAll("−", "-").replace("∞", "Infinity"));
for (const box of document.querySelectorAll(".sortable")) {
  const body = box.querySelector("tbody"), rows = [...body.rows], filter = document.createElement("input");
  const text = cell => cell.firstChild?.textContent ?? "";
  Object.assign(filter, {type: "search", placeholder: "Filter rows", ariaLabel: "Filter rows"});
  box.before(filter);
  filter.oninput = () => {
    const words = filter.value.toLowerCase().split(/\s+/);
    for (const row of rows) {
      const line = [...row.cells].map(text).join(" ").toLowerCase();
      row.hidden = !words.every(word => line.includes(word));
    }
  };
  const headings = box.querySelectorAll("th");
  for (const heading of headings) {
    const button = document.createElement("button");
    button.append(...heading.childNodes);
    heading.append(button);
    button.onclick = () => {
      const sign = heading.ariaSort === "ascending" ? -1 : 1, key = row => text(row.cells[heading.cellIndex]);
      const byNumber = (a, b) => isNaN(a) - isNaN(b) || sign * (a - b) || 0;
      rows.sort((a, b) => heading.classList.contains("number")
        ? byNumber(number(key(a)), number(key(b)))
        : sign * key(a).localeCompare(key(b), "en", {numeric: true}));
      body.append(...rows);
      for (const other of headings) other.ariaSort = null;
      heading.ariaSort = sign > 0 ? "ascending" : "descending";
    };
  }
}
