// The form that starts a job. Its pipelines and their parameters come from the catalogue.
import { get, post } from "./api.js";
import { actions, button, element, more, row, soft } from "./elements.js";
import { choice, field, form, number } from "./forms.js";

export async function jobForm(dataset) {
  const [presets, methods] = await Promise.all(["/presets", "/methods"].map(async (path) => (await get(path)).items));
  const columns = dataset.sample_columns;
  const optional = [["", "Tell from the data"], ["-", "None"], ...columns];
  const label = Object.assign(choice("label_column", [["", "Choose"], ...columns], dataset.label_column), { required: true });
  const pipelines = pipelineChooser(presets, methods);
  const parts = [
    row(
      field("Classes are in", label),
      field("Keep together by", choice("group_column", optional), "For several samples from one patient."),
      field("Most genes in the panel", number("max_genes", 20)),
    ),
    more(
      "Say whether a column is technical",
      row(
        field("Batches are in", choice("batch_column", optional), "A technical column. A verdict calls this batch_column."),
        field("Not technical", element("input", { name: "biological_columns" }), "Such as a grade; separate several by semicolons. A verdict calls these biological_columns."),
      ),
    ),
    more("Compare other methods", pipelines.element),
    more(
      "Validation",
      row(
        field("Folds", number("validation.folds", 5, 2)),
        field("Repeats", number("validation.repeats", 10)),
        field("Bias audit", choice("audit", [["", "No"], ["yes", "Yes"]])),
      ),
      field("Leave out classes", element("input", { name: "exclude_classes" }), "Separate their names by semicolons."),
    ),
  ];
  return form("Find a panel", parts, async (data) => {
    const column = (name) => (data.get(name) === "-" ? false : data.get(name));
    const names = (name) => data.get(name)?.split(";").map((each) => each.trim()).filter(Boolean);
    const maxGenes = Number(data.get("max_genes"));
    const job = await post("/jobs", {
      dataset_id: dataset.id,
      pipelines: pipelines.chosen(maxGenes),
      max_genes: maxGenes,
      label_column: data.get("label_column"),
      group_column: column("group_column"),
      batch_column: column("batch_column"),
      exclude_classes: names("exclude_classes"),
      biological_columns: names("biological_columns"),
      validation: { folds: Number(data.get("validation.folds")), repeats: Number(data.get("validation.repeats")) },
      audit: data.has("audit"),
    });
    location.hash = `#/jobs/${job.id}`;
  });
}

function pipelineChooser(presets, methods) {
  const added = new Map();
  const list = element("div");
  const halves = presets.map(({ name }) => name.match(/(.+)-(.+)/)).filter(Boolean);
  const [reducer, classifier] = [1, 2].map((half) => choice(half === 1 ? "pipelines" : "", [...new Set(halves.map((each) => each[half]))]));
  const selected = () => presets.find(({ name }) => name === `${reducer.value}-${classifier.value}`);
  const summary = soft(selected().summary);
  reducer.onchange = classifier.onchange = () => (summary.textContent = selected().summary);

  function add(preset) {
    if (added.has(preset.name)) return;
    const editor = presetEditor(preset, methods);
    const remove = () => {
      added.delete(preset.name);
      shown.remove();
      reducer.focus();
    };
    const legend = element("legend", {}, `${preset.name} `, element("button", { type: "button", className: "plain", onclick: remove }, "Remove"));
    const shown = element("fieldset", {}, legend, soft(preset.summary), more("Parameters", editor.element));
    added.set(preset.name, editor);
    list.append(shown);
  }

  add(presets[0]);
  const picker = row(field("Reduce by", reducer), field("Classify by", classifier));
  return {
    element: element("div", {}, list, picker, summary, actions(button("Add this pipeline", () => add(selected())))),
    chosen: (maxGenes) => [...added.values()].map((editor, position) => editor.choice(position, maxGenes)),
  };
}

// A preset goes by its name unless a parameter was changed.
function presetEditor(preset, methods) {
  const steps = preset.steps.map((step) => {
    const { parameters } = methods.find(({ name }) => name === step.method);
    const isCapped = preset.capped && step === preset.steps.findLast((each) => "max_genes" in each);
    const names = Object.keys(parameters).filter((name) => !(isCapped && name === "max_genes"));
    const controls = names.map((name) => [name, control(parameters[name], step[name] ?? parameters[name].default)]);
    return { step, parameters, isCapped, controls };
  });
  const fields = steps.flatMap(({ step, parameters, controls }) =>
    controls.map(([name, input]) => field(`${step.method}: ${name}`, input, parameters[name].description.replaceAll("`", ""))));

  function choose(position, maxGenes) {
    let isChanged = false;
    const given = steps.map(({ step, isCapped, controls }, depth) => {
      const own = isCapped ? { ...step, max_genes: maxGenes } : { ...step };
      for (const [name, input] of controls) {
        input.name = `pipelines[${position}].steps[${depth}].${name}`;
        if (input.value === input.dataset.first) continue;
        own[name] = input.type === "number" ? (input.value === "" ? null : Number(input.value)) : JSON.parse(input.value);
        isChanged = true;
      }
      return own;
    });
    return isChanged ? { name: preset.name, steps: given, prepare: true } : preset.name;
  }
  return { element: row(fields), choice: choose };
}

function control(schema, value) {
  const { type, enum: words } = schema.anyOf?.[0] ?? schema;
  let input;
  if (type === "integer" || type === "number") {
    input = element("input", { type: "number", step: "any", value: value ?? "" });
  } else if (words || type === "boolean") {
    const options = [...(words ?? [true, false]), ...(schema.anyOf ? [null] : [])];
    input = choice("", options.map((option) => [JSON.stringify(option), String(option)]), JSON.stringify(value));
  } else {
    input = element("input", { value: JSON.stringify(value) });
  }
  input.dataset.first = input.value;
  return input;
}
