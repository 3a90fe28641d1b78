version: 1
name: thermostat-logic
description: >-
  Build a heating and cooling thermostat on a wiresheet: points with facets, then logic, then links. It adds only what is missing,
  so it is safe to run twice. The station does not keep nMCP's links over a restart, and a second run puts them back. No tool
  deletes a component or link. Its commands are linked to no equipment.
inputs:
  parent: {type: string, format: folder, default: "station:|slot:/Drivers/sandbox", description: "The folder to build in, such as Drivers/sandbox"}
  name: {type: string, minLength: 1, default: Thermostat, description: The new folder}
  sensor: {type: string, format: point, among: [zone_temp], default: "", description: "The equipment whose room temperature to link in, or any point's path or ORD; if empty, SpaceTemp is set by hand"}
  unit: {enum: [°F, °C], default: °F, description: Of the temperatures}
  heating: {type: number, default: 69, description: The first heating setpoint; one that is already set is kept}
  cooling: {type: number, default: 74, description: The first cooling setpoint}
  differential: {type: number, exclusiveMinimum: 0, default: 1, description: How far past its setpoint a command starts; it stops at the setpoint}
steps:
  - name: The setpoints are in order
    require: inputs.heating < inputs.cooling and (inputs.unit == "°F" or inputs.cooling < 40)
    finding: >-
      Nothing was built, since ${{ inputs.heating >= inputs.cooling ? "the heating setpoint of " + string(inputs.heating) + " " + inputs.unit + " is
      not below the cooling setpoint of " + string(inputs.cooling) + " " + inputs.unit : "a cooling setpoint of " + string(inputs.cooling) + " °C is
      no room's temperature" }}
  - let:
      folder: ${{ trimSuffix(inputs.parent, "/") }}/${{ slotEscape(inputs.name) }}
      # The station takes a unit by its name, and drops a symbol without a word.
      degrees: '${{ {units: inputs.unit == "°F" ? "fahrenheit" : "celsius", precision: 1} }}'
      transient: The links are not kept over a station restart. Run thermostat-logic again after one, or redraw them in Workbench
      switch: {trueText: "On", falseText: "Off"}
      points:
        - {name: SpaceTemp, type: "control:NumericWritable", facets: "${{ vars.degrees }}"}
        - {name: HeatSetpoint, type: "control:NumericWritable", facets: "${{ vars.degrees }}"}
        - {name: CoolSetpoint, type: "control:NumericWritable", facets: "${{ vars.degrees }}"}
        - {name: Differential, type: "control:NumericWritable", facets: {precision: 1}}
        - {name: HeatCmd, type: "control:BooleanWritable", facets: "${{ vars.switch }}"}
        - {name: CoolCmd, type: "control:BooleanWritable", facets: "${{ vars.switch }}"}
      # Each block's inputs, by the block whose output feeds them. Hold keeps a command on until the setpoint is reached.
      logic:
        - {name: HeatLimit, type: "kitControl:Subtract", in: {inA: HeatSetpoint, inB: Differential}}
        - {name: HeatStart, type: "kitControl:LessThan", in: {inA: SpaceTemp, inB: HeatLimit}}
        - {name: HeatWanted, type: "kitControl:LessThan", in: {inA: SpaceTemp, inB: HeatSetpoint}}
        - {name: HeatHold, type: "kitControl:And", in: {inA: HeatWanted, inB: HeatCall}}
        - {name: HeatCall, type: "kitControl:Or", in: {inA: HeatStart, inB: HeatHold}}
        - {name: CoolLimit, type: "kitControl:Add", in: {inA: CoolSetpoint, inB: Differential}}
        - {name: CoolStart, type: "kitControl:GreaterThan", in: {inA: SpaceTemp, inB: CoolLimit}}
        - {name: CoolWanted, type: "kitControl:GreaterThan", in: {inA: SpaceTemp, inB: CoolSetpoint}}
        - {name: CoolHold, type: "kitControl:And", in: {inA: CoolWanted, inB: CoolCall}}
        - {name: CoolCall, type: "kitControl:Or", in: {inA: CoolStart, inB: CoolHold}}
      links: >-
        ${{ concat(flatten(map(vars.logic, let block = #; map(toPairs(block["in"]), ({from: vars.folder + "/" + #[1], to: block.name, slot: #[0]})))),
        map(["Heat", "Cool"], ({from: vars.folder + "/" + # + "Call", to: # + "Cmd", slot: "in10"})),
        inputs.sensor == "" ? [] : [{from: inputs.sensor, to: "SpaceTemp", slot: "in10"}]) }}
      settings: >-
        ${{ merge({HeatSetpoint: inputs.heating, CoolSetpoint: inputs.cooling, Differential: inputs.differential},
        inputs.sensor == "" ? {SpaceTemp: (inputs.heating + inputs.cooling) / 2} : {}) }}

  - id: parent
    call: nmcp.component.children
    with:
      ord: ${{ inputs.parent }}
  - id: sensor
    if: inputs.sensor != ""
    call: nmcp.component.read
    with:
      ord: ${{ inputs.sensor }}
  - name: The sensor is a temperature in ${{ inputs.unit }}
    if: inputs.sensor != ""
    require: steps.sensor.result.type contains "Numeric" and (unit(facets(steps.sensor.result.summary.facets).units) ?? "") == inputs.unit
    finding: >-
      Nothing was built, since the sensor is no temperature in ${{ inputs.unit }}. It is a ${{ steps.sensor.result.type }} with ${{ ("the unit " +
      facets(steps.sensor.result.summary.facets).units) ?? "no unit" }}
  - id: children
    if: steps.parent.truncated or any(steps.parent.result.children, .name == slotEscape(inputs.name))
    call: nmcp.component.children
    with:
      ord: ${{ vars.folder }}
  - let:
      types: ${{ fromPairs(map(steps.children.result.children ?? [], [.name, .type])) }}
      clashes: ${{ concat(vars.points, vars.logic) | filter(.name in vars.types and not (.type endsWith ":" + vars.types[.name])) | map(.name) }}
  - name: Nothing else has those names
    require: len(vars.clashes) == 0
    finding: The folder has ${{ join(vars.clashes, " and ") }} of another type, so nothing was built
  - id: feed
    if: inputs.sensor != "" and "SpaceTemp" in vars.types
    use: parts/linked
    with:
      ord: ${{ vars.folder }}/SpaceTemp
      slot: in10
  - let:
      fed_by: ${{ steps.feed.result.links ?? 0 }}
      # A sensor that is named by its handle has no path to compare.
      sources: '${{ inputs.sensor contains "slot:/" ? (steps.feed.result.sources ?? []) : [] }}'
      others: ${{ map(vars.sources, slotUnescape(#)) | filter((#) != slotUnescape(trimSuffix(last(split(inputs.sensor, "slot:")), "/"))) }}
  - name: No other sensor is linked in
    if: len(vars.sources) > 0
    require: len(vars.others) == 0
    finding: >-
      SpaceTemp is linked from ${{ join(vars.others, " and ") }}, and nMCP cannot remove a link, so nothing was changed. Delete that
      link in Workbench and run this again, or build under another name
  - id: set
    for_each: 'filter(keys(vars.settings), # in vars.types)'
    as: setting
    steps:
      - id: point
        call: nmcp.component.read
        with:
          ord: ${{ vars.folder }}/${{ setting }}
    outputs:
      kept: '${{ point(steps.point.result.summary.fallback).value != nil ? [setting] : [] }}'
  - id: linked
    use: parts/unlinked
    with:
      folder: ${{ vars.folder }}
      links: ${{ filter(vars.links, .to in vars.types) }}
  - let:
      new_links: ${{ concat(filter(vars.links, .to not in vars.types), steps.linked.result.missing) }}
      stages:
        points: >-
          ${{ concat(steps.children.status == "done" ? []
          : [{type: "createComponent", parentOrd: inputs.parent, name: slotEscape(inputs.name), componentType: "baja:Folder"}],
          vars.points | filter(.name not in vars.types)
          | map(({type: "createComponent", parentOrd: vars.folder, name: .name, componentType: .type, facets: .facets})),
          keys(vars.settings) | filter((#) not in flatten(map(steps.set.result, .kept)))
          | map(({type: "setSlot", componentOrd: vars.folder + "/" + #, slot: "fallback", value: vars.settings[#]}))) }}
        logic: >-
          ${{ vars.logic | filter(.name not in vars.types) | map(({type: "createComponent", parentOrd: vars.folder, name: .name, componentType: .type})) }}
        links: '${{ map(vars.new_links, ({type: "link", from: .from + "/out", to: vars.folder + "/" + .to + "/" + .slot})) }}'

  # A call each, since some blocks cannot be linked by the call that creates them.
  - id: build
    steps:
      - id: points
        if: len(vars.stages.points) > 0
        call: nmcp.wiresheet.apply
        with: {rootOrd: "${{ inputs.parent }}", strict: false, dryRun: false, operations: "${{ vars.stages.points }}"}
      - id: logic
        if: len(vars.stages.logic) > 0
        call: nmcp.wiresheet.apply
        with: {rootOrd: "${{ vars.folder }}", strict: false, dryRun: false, operations: "${{ vars.stages.logic }}"}
      - id: still
        use: parts/unlinked
        with:
          folder: ${{ vars.folder }}
          links: ${{ vars.new_links }}
      - name: Nobody has linked it meanwhile
        require: len(steps.still.result.missing) == len(vars.new_links)
        else: deferred
        finding: Someone added some of the links while this ran, so none was added. Run this again
      - id: links
        name: Add the links, which are not kept over a station restart
        if: len(vars.stages.links) > 0
        call: nmcp.wiresheet.apply
        with: {rootOrd: "${{ vars.folder }}", strict: false, dryRun: false, operations: "${{ vars.stages.links }}"}
      - id: layout
        if: len(vars.stages.logic) > 0
        call: nmcp.wiresheet.layout
        with:
          rootOrd: ${{ vars.folder }}
          dryRun: false
          links: '${{ vars.stages.links | filter(not (.to matches "Hold/inB$")) | map(({from: .from, to: .to})) }}'

  - id: built
    use: parts/unlinked
    with:
      folder: ${{ vars.folder }}
      links: ${{ vars.links }}
  - name: Each input has one link
    check: len(steps.built.result.missing) + len(steps.built.result.doubled) == 0
    finding: >-
      The logic is linked wrongly: ${{ concat(map(steps.built.result.missing, .to + "/" + .slot + " has no link"), map(steps.built.result.doubled,
      .to + "/" + .slot + " has more than one link")) | join(", ") }}
    evidence:
      expected: Each of its ${{ len(vars.links) }} links is there once
      missing: ${{ map(steps.built.result.missing, .to + "/" + .slot) }}
      doubled: ${{ map(steps.built.result.doubled, .to + "/" + .slot) }}
      note: ${{ vars.transient }}
  - id: units
    for_each: vars.points | filter("units" in .facets) | map(.name)
    as: temperature
    steps:
      - id: point
        call: nmcp.component.read
        with:
          ord: ${{ vars.folder }}/${{ temperature }}
    outputs:
      wrong: '${{ (unit(facets(steps.point.result.summary.facets).units) ?? "") == inputs.unit ? [] : [temperature] }}'
  - name: The temperatures are in ${{ inputs.unit }}
    check: all(steps.units.result, len(.wrong) == 0)
    finding: The unit is not ${{ inputs.unit }} on ${{ join(flatten(map(steps.units.result, .wrong)), ", ") }}
    evidence:
      expected: Each has the unit ${{ inputs.unit }} in its facets
      without_it: ${{ flatten(map(steps.units.result, .wrong)) }}
      action: Set their facets in Workbench, since nMCP cannot change those of a point that exists
      trade: Controls
  - id: now
    use: parts/read
    with:
      points: '${{ map(vars.points, ({role: .name, ord: vars.folder + "/" + .name, active: .name endsWith "Cmd" ? [true, "On"] : nil})) }}'
  - let:
      at: ${{ steps.now.result.values }}
  - name: The link that was there comes from the sensor
    if: vars.fed_by > 0
    check: len(vars.sources) == vars.fed_by
    inconclusive: true
    finding:
      inconclusive: SpaceTemp already had a link, and the station does not say whether it comes from the sensor
    evidence:
      expected: A link from ${{ inputs.sensor }}
      action: If the station's text for the link names no slot path, look at the link into SpaceTemp in Workbench
  - id: polled
    if: inputs.sensor != ""
    use: parts/fresh
    with:
      points: [{role: sensor, ord: "${{ inputs.sensor }}"}]
  - id: room
    if: inputs.sensor != ""
    use: parts/read
    with:
      points: ${{ steps.polled.result.points }}
  # SpaceTemp can show a good value though its sensor has failed.
  - name: The sensor can be read
    if: inputs.sensor != ""
    require: '"sensor" in steps.room.result.values'
    else: inconclusive
    finding: The sensor shows ${{ steps.room.result.unread.sensor }}, so the commands cannot be trusted. Mend the sensor, and run this again
  - name: The commands suit the temperature
    check: >-
      (vars.at.HeatCmd == 1 ? vars.at.SpaceTemp < vars.at.HeatSetpoint : vars.at.SpaceTemp >= vars.at.HeatSetpoint - vars.at.Differential)
      and (vars.at.CoolCmd == 1 ? vars.at.SpaceTemp > vars.at.CoolSetpoint : vars.at.SpaceTemp <= vars.at.CoolSetpoint + vars.at.Differential)
    finding:
      fail: >-
        Heating is ${{ vars.at.HeatCmd == 1 ? "on" : "off" }} and cooling is ${{ vars.at.CoolCmd == 1 ? "on" : "off" }} at ${{ vars.at.SpaceTemp }}
        ${{ inputs.unit }}, which is wrong for setpoints of ${{ vars.at.HeatSetpoint }} and ${{ vars.at.CoolSetpoint }} ${{ inputs.unit }}
      inconclusive: The commands could not be judged, since there was no usable reading of ${{ join(keys(steps.now.result.unread), " or ") }}
    evidence:
      expected: Each is on past its setpoint and the differential, and off on the other side of its setpoint
      readings: ${{ vars.at }}
outputs:
  folder: ${{ vars.folder }}
  note: ${{ vars.transient }}
  readings: ${{ vars.at }}
