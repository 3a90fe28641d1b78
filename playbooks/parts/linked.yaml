version: 1
name: parts/linked
description: Count the links into one slot, and say where they come from.
inputs:
  ord: {type: string, description: The component}
  slot: {type: string, description: "Its slot, such as in10"}
steps:
  - id: all
    call: nmcp.wiresheet.links
    with:
      componentOrd: ${{ inputs.ord }}
  - let:
      links: ${{ steps.all.result.links }}
      # Niagara prints a link as "Direct: slot:/A.out → slot:/B.in10".
      legible: '${{ len(vars.links) > 0 and all(vars.links, # matches "→ .+[.][A-Za-z0-9_]+$") }}'
  # Other text tells nothing, but nMCP lists a slot's own links a second time if the slot is named.
  - id: again
    if: not vars.legible
    call: nmcp.wiresheet.links
    with:
      componentOrd: ${{ inputs.ord }}
      slot: ${{ inputs.slot }}
outputs:
  links: '${{ vars.legible ? count(vars.links, # endsWith "." + inputs.slot) : steps.again.result.linkCount - steps.all.result.linkCount }}'
  # The slot path of each source, for the links whose text gives one.
  sources: >-
    ${{ vars.links | filter(# endsWith "." + inputs.slot and # matches "slot:/[^ ]+[.][A-Za-z0-9_]+ → ")
    | map(let from = last(split(split(#, " → ")[0], "slot:")); from[:lastIndexOf(from, ".")]) }}
