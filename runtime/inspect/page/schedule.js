// Where a tick's time goes, and the plan.
import { get } from "./api.js";
import { charts } from "./chart.js";
import { h, picture, show } from "./dom.js";
import { count, counted, duration, sentence } from "./format.js";
import { chips, meter, section, swatch, table } from "./parts.js";
import { canControl, choice, command, live, room } from "./state.js";

/** Parsing and comparing a picture is slow, so an unchanged one keeps its element. */
function drawing() {
  let text, element;
  return (svg) => {
    if (svg !== text) {
      text = svg;
      element = h("div", { class: "scroll drawing", tabindex: 0, "data-key": `drawing ${performance.now()}` },
        svg ? picture(svg) : h("p", { class: "note" }, "There are too many systems to draw."));
    }
    return element;
  };
}

const drawPlan = drawing(), drawTimeline = drawing();

/** A timeline stays while it is looked at. Another comes when asked for, and with each step. */
let timeline = null;

async function loadTimeline() {
  const owner = `${live.status.instance} ${choice("room")}`;
  if (timeline?.owner === owner && timeline.report && !live.status.paused) return;
  const explain = (error) => (error.status ? { error } : Promise.reject(error));
  timeline = { ...(await get("timeline", room()).catch(explain)), owner };
}

function timelineSection(systems) {
  if (timeline.error) {
    return section("Timeline", live.status.paused && timeline.error.status === 503 ? "Step once to see that tick." : sentence(timeline.error.message));
  }
  const another = () => {
    timeline.owner = null;
    live.refresh();
  };
  const ran = new Set(timeline.systems.map(({ name }) => name));
  return section("Timeline",
    [`Tick ${count(timeline.report.tick)}. Each thread has its systems above and their views below. In the serial part, no other thread could help. `,
      timeline.cut && "The tick had too many zones, and its end is missing. ",
      !live.status.paused && h("button", { onclick: another }, "Trace another")],
    drawTimeline(timeline.svg),
    h("div", { class: "keys" }, systems.filter(({ name }) => ran.has(name)).map((each) => h("span", { class: "key" }, swatch(each.colour), each.name)),
      h("span", { class: "key" }, swatch("var(--ink)"), "commands")));
}

function figures(report) {
  const figure = (label, text) => h("div", { class: "figure" }, h("span", { class: "note" }, label), h("strong", {}, text));
  return h("div", { class: "figures" },
    figure("Tick", duration(report.wall_ns)), figure(`Work, on ${counted(report.workers, "worker")}`, duration(report.work_ns)),
    figure("Serial part", duration(report.serial_ns)), figure("On unlimited workers", duration(report.critical_path_ns)),
    figure("Commands", count(report.commands)));
}

function systemTable({ systems }) {
  const longest = Math.max(...systems.map((each) => each.work_ns));
  const critical = new Set(timeline.systems?.filter((each) => each.critical).map(({ name }) => name));
  const toggle = ({ name, enabled }) => h("input", {
    type: "checkbox", checked: enabled, disabled: !canControl(), "aria-label": `Run ${name}`,
    onchange: (event) => command("system", { name, enabled: event.target.checked }),
  });
  return table(["On", "System", ">Time", "", ">Rows", ">Batch", "Last tick", ""], systems.map((each) => [
    toggle(each), h("span", { class: "key" }, swatch(each.colour), each.name), duration(each.work_ns), meter(each.work_ns / longest, each.colour),
    count(each.rows), each.batch, each.outcome,
    [chips([each.parallel && "parallel", each.exclusive && "exclusive", each.chain && `chain ${each.chain}`].filter(Boolean)),
      critical.has(each.name) && chips(["critical path"], "warning")],
  ]));
}

function planSection({ svg, systems, edges, edge_count: total }) {
  return section("Plan", "The systems of a batch can overlap, and a dashed one runs alone. Those with the same number form a chain. Point at an edge for its reason.",
    drawPlan(svg),
    edges.length > 0 && h("details", {},
      h("summary", {}, edges.length < total ? `The reasons for ${count(edges.length)} of ${count(total)} edges` : `The reasons for ${counted(total, "edge")}`),
      table(["This system", "Waits for", "Because"], edges.map((edge) => [systems[edge.to].name, systems[edge.from].name, edge.reason]))));
}

export async function refreshSchedule(root) {
  const [plan, status] = await Promise.all([get("plan", room()), get("status", { ...room(), charts: 1 }), loadTimeline()]);
  const listed = plan.systems.length < plan.system_count ? `The first ${count(plan.systems.length)} of ${count(plan.system_count)}.` : "Time is summed over the workers.";
  show(root,
    section("Recent ticks", choice("tick") && "The schedule is that of the present, and not of the tick that you have gone back to.",
      figures(plan.report), h("div", { class: "charts" }, charts(status))),
    plan.system_count
      ? [timelineSection(plan.systems), section("Systems", listed, systemTable(plan)), planSection(plan)]
      : section("Systems", "The scheduler has none."));
}
