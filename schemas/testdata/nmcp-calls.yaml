# Calls to nMCP: whether each is a write, its sentence, and what is wrong with its arguments.
- {tool: point.write, args: {ord: &point "station:|slot:/Drivers/Net/AHU$2d1/points/Zone$20Temp", value: 72.5}, says: Set Net/AHU-1/Zone Temp to 72.5 at level 10}
- {tool: point.write, args: {ord: *point, value: null}, says: Release level 10 of Net/AHU-1/Zone Temp}
- {tool: point.write, args: {ord: *point, value: 0}, says: Set Net/AHU-1/Zone Temp to 0 at level 10}
- {tool: point.write, args: {ord: *point}, wrong: '"value" is required'}
- {tool: point.write, args: {ord: *point, value: "72"}, wrong: 'value: must be a number, a boolean or null, not the string "72"'}
- {tool: point.override, args: {ord: *point, value: 4194302}, says: Override Net/AHU-1/Zone Temp to 4194302}
- {tool: point.override, args: {ord: *point, value: false}, says: Override Net/AHU-1/Zone Temp to false}
- {tool: point.override, args: {ord: *point, value: null}, says: Release the override of Net/AHU-1/Zone Temp}
- {tool: point.override, args: {ord: *point, value: LATER}, says: Override Net/AHU-1/Zone Temp to (known later)}
- {tool: point.override, args: {ord: LATER, value: 1}, says: Override (known later) to 1}
- {tool: point.override, args: {ord: *point, value: [1]}, wrong: "value: must be a number, a boolean or null, not a list"}
- {tool: component.invokeAction, args: {ord: *point, action: auto}, says: Release the override of Net/AHU-1/Zone Temp}
- {tool: component.invokeAction, args: {ord: *point, action: set, arg: 5}, says: Invoke set on Net/AHU-1/Zone Temp with 5}
- {tool: component.invokeAction, args: {debug: true}, read: true}
- {tool: component.invokeAction, args: {debug: LATER}}
- {tool: alarm.ack, args: {sourceOrd: "local:|station:|slot:/Drivers/Net/Fan/AlarmExt"}, says: Acknowledge the alarms of Net/Fan/AlarmExt}
- {tool: schedule.write, args: {ord: "station:|slot:/Config/Occ", state: occupied}, says: Set the default output of the schedule Config/Occ to occupied}
- {tool: history.provisionOnPoint, args: {pointOrd: *point, historyId: /a/b}, says: "Set up the history /a/b on Net/AHU-1/Zone Temp. A new history never collects, and cannot be deleted"}
- {tool: history.provisionOnPoint, args: {debug: true}, read: true}
- {tool: haystack.setRuleset, args: {content: "{}"}, says: Replace the Haystack ruleset}
- {tool: haystack.applyRules, args: {}, says: Tag the components under Config by the Haystack ruleset}
- {tool: haystack.applyRules, args: {dryRun: true}, read: true, says: Call nmcp.haystack.applyRules on station}
- {tool: station.restart, args: {}, says: Restart the station}
- {tool: driver.discoverAndAdd, args: {networkOrd: "station:|slot:/Drivers/Net"}, says: Discover and add the devices of Net}
- {tool: wiresheet.layout, args: {}, read: true}
- {tool: wiresheet.layout, args: {rootOrd: &sheet "station:|slot:/Drivers/Logic", dryRun: false}, says: Rearrange the blocks on the wiresheet Logic}
- {tool: wiresheet.apply, args: {}, read: true}
- {tool: wiresheet.apply, args: {dryRun: true}, read: true}
- {tool: wiresheet.apply, args: {dryRun: "yes"}}
- {tool: wiresheet.apply, args: {dryRun: 1}}
- {tool: wiresheet.apply, args: {dryRun: LATER, operations: [{type: LATER, name: a}, {type: setSlot, componentOrd: LATER, value: LATER}, LATER]}}
- tool: wiresheet.apply
  args:
    rootOrd: *sheet
    dryRun: false
    operations:
      - {type: createComponent, parentOrd: *sheet, name: A, componentType: "control:NumericWritable", facets: {min: 0, max: 9}}
      - {type: createComponent, parentOrd: *sheet, name: B, componentType: "kitControl:Add", id: b}
      - {type: link, from: "station:|slot:/Drivers/Logic/A/out", to: "station:|slot:/Drivers/Logic/B/inA"}
      - {type: addCompositePin, folderOrd: *sheet, pinName: p, targetComponentOrd: *sheet, targetSlot: out, direction: out}
  says: "Change the wiresheet Logic: create 2 components, add 1 link, add 1 pin. Links are not kept when the station restarts"
- tool: wiresheet.plan
  read: true
  args:
    operations:
      - {type: setslot}
      - {type: setSlot, componentOrd: *sheet, value: null, priority: 17}
      - {type: link, from: "station:|slot:/Drivers/Logic/A|out", target: b}
      - {type: createComponent, parentOrd: *sheet, name: Zone Temp, componentType: "control:NumericWritable", facets: {min: 0, unit: x}}
      - {type: addCompositePin, folderOrd: *sheet, pinName: p, targetComponentOrd: *sheet, slot: out, direction: up}
      - {}
  wrong: |-
    operations[0].type: must be "createComponent", "setSlot", "link" or "addCompositePin", not the string "setslot"; did you mean "setSlot"?
    operations[1].priority: must be at most 16, not 17
    operations[1].value: must be a string, a number or a boolean, not null
    operations[2]: "to" is required
    operations[2].from: must be an ORD and then /slot, such as station:|slot:/Drivers/Logic/A/out, not the string "station:|slot:/Drivers/Logic/A|out"
    operations[2].target: unknown field; choose from from, id, to, type
    operations[3].facets: "min" also needs max
    operations[3].facets.unit: unknown field; did you mean "units"?
    operations[3].name: must be a name with no spaces, as slotEscape gives, not the string "Zone Temp"
    operations[4]: "targetSlot" is required
    operations[4].direction: must be "in" or "out", not the string "up"
    operations[4].slot: unknown field; did you mean "targetSlot"?
    operations[5]: "type" is required
