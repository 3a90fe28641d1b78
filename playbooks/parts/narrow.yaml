version: 1
name: parts/narrow
description: Narrow a list of equipment. A misspelt name chooses nothing, and is inconclusive.
inputs:
  from: {type: array, items: {type: object}, description: "Objects with a name, and perhaps an ahu"}
  equipment: {type: array, items: {type: string}, default: [], description: Only these}
  skip: {type: array, items: {type: string}, default: [], description: Not these}
  ahu: {type: string, default: "", description: Only this air handler and its boxes}
steps:
  - let:
      names: ${{ groupBy(inputs.from, .name) }}
      unknown: >-
        ${{ concat(filter(inputs.equipment, # not in vars.names),
        filter(concat(inputs.skip, [inputs.ahu]), # != "" and # not in vars.names and # not in (site.equipment ?? {}))) }}
      chosen: >-
        ${{ filter(inputs.from, len(vars.unknown) == 0 and .name not in inputs.skip
        and (len(inputs.equipment) == 0 or .name in inputs.equipment)
        and (inputs.ahu == "" or inputs.ahu in [.name, #?.ahu])) }}
  - id: scope
    steps:
      - name: There is equipment to examine
        require: len(vars.chosen) > 0
        else: inconclusive
        finding: >-
          ${{ len(vars.unknown) > 0
          ? "Nothing was examined, since this playbook has no equipment named " + join(vars.unknown, " or ") + "; `nmcp site show` lists the names"
          : len(inputs.from) > 0 ? "The inputs equipment, skip and ahu leave none"
          : (let kinds = values(site.equipment ?? {}) | groupBy(.kind) | toPairs() | map(string(len(#[1])) + " of kind " + #[0]);
            len(kinds) == 0 ? "No equipment was found. Run `nmcp site discover`, and answer its questions"
            : "This playbook is for none of the equipment found (" + join(kinds, ", ") + "). Run "
            + (len(site.ahus ?? []) > 0 ? "ahu-trend-review, or " : len(site.zones ?? []) > 0 ? "zone-review, or " : "") + "`nmcp site show` to see what was found") }}
outputs:
  equipment: ${{ vars.chosen }}
