// Draws each figure[data-chart], on a page or in a report. A point whose customdata is a path on this site links to it.
const charts = [...document.querySelectorAll("[data-chart]")];
const config = { responsive: true, displayModeBar: false, showSendToCloud: false, showTips: false };
const waiting = new Map(charts.map((chart) => [chart, JSON.parse(chart.querySelector("script").textContent)]));
for (const [chart, { layout }] of waiting) {
  Object.assign(chart.querySelector(".plot").style, { height: `${layout.height}px`, minWidth: `${layout.meta?.least_width ?? 0}px` });
}

if (!window.Plotly) {
  const add = (tag, settings) => document.head.append(Object.assign(document.createElement(tag), settings));
  // With this element present, Plotly leaves its styles to our stylesheet.
  add("meta", { id: "plotly.js-style-global", className: "no-inline-styles" });
  // While loading it also adds styles for maps, which we do not draw and the content security policy would refuse.
  document.head.appendChild = (style) => style;
  await new Promise((onload) => add("script", { src: charts[0].dataset.plotly, onload }));
  delete document.head.appendChild;
}

async function draw(chart, { data, layout }) {
  const plot = chart.querySelector(".plot");
  // Plotly would take the swipe that scrolls a wide chart into view.
  if (chart.scrollWidth > chart.clientWidth) layout.dragmode = false;
  await Plotly.newPlot(plot, data, layout, config);
  plot.on("plotly_click", ({ points: [{ customdata }] }) => {
    if (typeof customdata === "string" && /^\/[\w]/.test(customdata)) location.assign(customdata);
  });
  // A picture travels without its page, so it carries the page's warning itself.
  const title = { text: chart.dataset.note, font: { size: 11 }, x: 1, xanchor: "right", y: 0, yanchor: "bottom", pad: { r: 6, b: 4 } };
  for (const button of chart.querySelectorAll("[data-format]")) {
    const { format } = button.dataset;
    const picture = { format, filename: chart.dataset.chart, width: Math.max(plot.clientWidth, 800), height: plot.clientHeight, scale: format === "png" ? 3 : 1 };
    button.onclick = () => Plotly.downloadImage({ data: plot.data, layout: { ...plot.layout, title } }, picture);
  }
  chart.dataset.drawn = "";
}

// A chart that is folded away has no width to be drawn at.
function drawVisible() {
  for (const [chart, figure] of waiting) {
    if (!chart.closest("details:not([open])") && waiting.delete(chart)) draw(chart, figure);
  }
}
drawVisible();
document.addEventListener("toggle", drawVisible, true);
addEventListener("beforeprint", () => {
  for (const fold of document.querySelectorAll(".fold")) fold.open = true;
  drawVisible();
});
