// Applying a model to new samples.
import { get, post } from "./api.js";
import { readingOptions } from "./datasets.js";
import { actions, downloadButton, element, link, more, section, soft, table, title } from "./elements.js";
import { choice, field, fileField, form } from "./forms.js";

const MOST_GENES_NAMED = 100;
const MOST_ROWS_SHOWN = 1000;
const FLAGS = {
  missing_values: "Too many genes have no value",
  outside_training_data: "Unlike any training sample",
  low_depth: "Too few reads",
  values_imputed: "Some values were filled in",
  unseen_category: "A category that training never saw",
};
const percent = (share) => `${Math.round(100 * share)}%`;
const interval = ({ value, low, high }) => `${percent(value)} (${Math.round(100 * low)} to ${Math.round(100 * high)})`;
// A model's file may hold no verdict.
const verdictLine = (verdict) =>
  verdict && element("p", { className: "verdict" }, element("strong", {}, "This model's verdict: "), verdict.text);

export async function modelPage(id) {
  const model = await get(`/models/${id}`);
  const answer = element("div", { role: "status" });
  const alignments = [["", "No"], ["cohort", "Yes: these were measured together, elsewhere or later"]];
  const parts = [
    fileField("New samples", "file", "Measured as the training samples were. Other genes may be there too.", true),
    more("More options", readingOptions(), field("Correct a shift", choice("align", alignments))),
  ];
  const predict = form("Predict", parts, async (data, progress) => {
    const align = data.get("align") ?? "none";
    data.delete("align");
    data.set("model_id", id);
    answer.replaceChildren();
    const dataset = await post("/datasets", data, progress);
    answer.append(callsSection(await post(`/models/${id}/predictions`, { dataset_id: dataset.id, align, label_column: data.get("label_column") })));
  });
  const genes = model.genes.length <= MOST_GENES_NAMED ? `: ${model.genes.join(", ")}` : "";
  return [
    title("Apply the model"),
    verdictLine(model.verdict),
    soft(`It tells apart ${model.classes.join(", ")}. `, model.job_id && link(`/jobs/${model.job_id}`, "See its report")),
    soft(`It needs ${model.genes.length.toLocaleString()} genes${genes}.`),
    predict,
    answer,
  ];
}

function callsSection({ id, predictions, metrics, notes, verdict }) {
  const rows = predictions.slice(0, MOST_ROWS_SHOWN).map(({ sample, label, probabilities, flags, in_training }) => [
    sample,
    label ?? element("span", { className: "failed" }, "No call"),
    probabilities ? percent(probabilities[label]) : "",
    [...flags.map((flag) => FLAGS[flag]), ...(in_training ? ["The model was trained on it"] : [])].join("; "),
  ]);
  const called = predictions.filter(({ label }) => label !== null).length;
  const accuracy = metrics ? ` Against the file's own classes, the balanced accuracy is ${interval(metrics.balanced_accuracy)}.` : "";
  return section(
    "Predictions",
    verdictLine(verdict),
    element("p", {}, `Called ${called} of ${predictions.length} samples.${accuracy}`),
    notes.map((note) => element("p", { className: "failed" }, note)),
    table(["Sample", "Call", "Probability", "Remarks"], rows),
    soft("Probabilities take the classes as equally common.", rows.length < predictions.length && " The downloads hold all samples."),
    actions(
      downloadButton("Save as CSV", `/predictions/${id}/table.csv`, "predictions.csv"),
      downloadButton("Save for Excel", `/predictions/${id}/table.xlsx`, "predictions.xlsx"),
    ),
  );
}
