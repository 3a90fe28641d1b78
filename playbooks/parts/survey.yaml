version: 1
name: parts/survey
description: Find the station's components, by equipment, and say what was out of reach. It needs no site file.
inputs:
  types: {type: string, default: "^(Numeric|Boolean|Enum|String)(Point|Writable)$", description: A regular expression for the types to find}
  roots: {type: array, items: {type: string}, default: [], description: "Where to look; if empty, the site file's roots or nMCP's usual three"}
  equipment: {type: array, items: {type: string}, default: [], description: Only these}
  skip: {type: array, items: {type: string}, default: [], description: Not these}
  ahu: {type: string, default: "", description: Only this air handler and its boxes}
steps:
  - let:
      named: ${{ map(inputs.equipment, site.equipment[#].ord) ?? [] }}
      usual: ["station:|slot:/Drivers", "station:|slot:/Config", "station:|slot:/Services"]
      roots: ${{ find([inputs.roots, vars.named, site.roots ?? [], vars.usual], len(#) > 0) }}
  - id: search
    record: outputs
    steps:
      # This tool says how long a list can be, and the searches do not.
      - id: probe
        call: nmcp.equipment.status
        with: {limit: 500}
        on_error: continue
      - id: all
        use: parts/inventory
        with:
          roots: ${{ vars.roots }}
          types: ${{ inputs.types }}
          limit: ${{ steps.probe.result.limit ?? 500 }}
      - id: sorted
        use: parts/owners
        with:
          # A network's localDevice is the station itself, which answers even when the network is dead.
          things: ${{ uniq(steps.all.result.components) | filter(not (.type matches "^Local.*Device$")) }}
    outputs:
      equipment: ${{ steps.sorted.result.equipment }}
      # nMCP allows /Config, but a station need not have one.
      gaps: ${{ filter(steps.all.result.gaps, not (.ord == vars.usual[1] and .reason contains "ORD not found")) }}
  - name: Everything in scope was reached
    check: len(steps.search.result.gaps) == 0
    inconclusive: true
    finding:
      inconclusive: >-
        The search of the station was refused or cut short under ${{ join(map(steps.search.result.gaps, slotUnescape(last(split(.ord, "slot:")))),
        ", ") }}
    evidence:
      expected: No list is cut short or refused
      searched: ${{ join(map(vars.roots, slotUnescape(last(split(#, "slot:")))), ", ") }}
      unreached: ${{ steps.search.result.gaps }}
      action: Search only roots that nMCP allows. Its allowlist is a field in its code, and no setting in Workbench
  - id: scope
    use: parts/narrow
    with:
      from: ${{ steps.search.result.equipment }}
      equipment: ${{ inputs.equipment }}
      skip: ${{ inputs.skip }}
      ahu: ${{ inputs.ahu }}
outputs:
  roots: ${{ vars.roots }}
  # complete is false where nothing was found, or a search within the equipment fell short.
  equipment: >-
    ${{ map(steps.scope.result.equipment, let e = #; merge(e, {complete: len(e.things) > 0
    and none(steps.search.result.gaps, (.ord + "/") startsWith (site.equipment[e.name].ord ?? e.things[0].ord) + "/")})) }}
