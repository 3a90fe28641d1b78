package hvac

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"nmcp/internal/building/sim/framework"
)

const (
	plantName     = "Plant"
	boxesPerTrunk = 60
)

// trunk is the number of the MS/TP trunk that a box is on: odd for AHU-1's, even for AHU-2's.
func (x *box) trunk() int { return 2*((x.number-1)/boxesPerTrunk) + int(x.style) + 1 }

func trunkName(number int) string { return "MSTP" + strconv.Itoa(number) }

// publish builds the station's tree.
func (b *Building) publish() {
	root := b.Station.Root
	drivers := root.Add("Drivers", "driver:DriverContainer")
	network := drivers.Add("BacnetNetwork", "bacnet:BacnetNetwork").Set("status", "Status", "{ok}")
	network.Add("localDevice", "bacnet:LocalBacnetDevice").
		Set("status", "Status", "{ok}").
		Set("faultCause", "String", "")
	schedule := drivers.Add("Schedules", "baja:Folder").Add("Occupancy", "schedule:BooleanSchedule")
	schedule.Schedule = b.schedule
	schedule.Set("description", "String", fmt.Sprintf("Monday to Friday, %02d:00 to %02d:00 UTC", opensAt, closesAt))
	drivers.Add("sandbox", "baja:Folder")
	services := root.Add("Services", "baja:ServiceContainer")
	services.Add("AlarmService", "alarm:AlarmService")
	services.Add("HistoryService", "history:HistoryService")
	root.Add("Config", "baja:Folder")

	addPoints(b, b.addDevice(network, &b.plant.device, 0, 10, "Hot and chilled water plant", "plant"), &b.plant.device, b.plant, plantPoints, controls{})
	for i, a := range b.ahus {
		unit := b.addDevice(network, &a.device, 0, i+1, fmt.Sprintf("Air handler, floor %d", i+1), "ahu")
		unit.Tag("hotWaterPlantRef", plantName)
		unit.Tag("chilledWaterPlantRef", plantName)
		addPoints(b, unit, &a.device, a, ahuPoints, controls{a.commands[:], a.command})
		if occupied := b.pointOf(a, "OCC-C"); occupied != nil {
			occupied.Link(framework.Link{Source: schedule, SourceSlot: "out", TargetSlot: "in10"})
		}
	}
	for _, x := range b.boxes {
		b.addBox(network, x)
	}
	b.raiseAlarms()
}

func (b *Building) addDevice(parent *framework.Component, d *device, trunk, address int, description, tags string) *framework.Component {
	component := parent.Add(framework.Escape(d.name), "bacnet:BacnetDevice").
		Set("status", "Status", "{ok}").
		Set("health", "PingHealth", "Ok").
		Set("enabled", "Boolean", "true").
		Set("description", "String", description).
		Set("instanceNumber", "Integer", strconv.Itoa(1000*(trunk+1)+address)).
		Set("networkNumber", "Integer", strconv.Itoa(trunk+1)).
		Set("address", "BacnetAddress", fmt.Sprintf("%d:%d", trunk+1, address))
	if d.goesDown {
		b.Station.After(d.downAfter, func() {
			component.Set("status", "Status", "{down}")
			component.Set("health", "PingHealth", "Fail: no response")
		})
	}
	for tag := range strings.FieldsSeq("equip " + tags) {
		component.Tag(tag, framework.Marker)
	}
	return component
}

func (b *Building) addBox(network *framework.Component, x *box) {
	trunk := network.Child(trunkName(x.trunk()))
	if trunk == nil {
		trunk = network.Add(trunkName(x.trunk()), "bacnet:BacnetDeviceFolder")
	}
	room, tag, template := "Office", "hotWaterHeating", "VavHotWaterReheat"
	switch x.number {
	case coolingOnlyBox:
		room = "Copy room"
		tag = "coolingOnly"
		template = "VavCoolingOnly"
	case electricBox:
		tag, template = "elecHeating", "VavElectricReheat"
	case protectedBox:
		room = [...]string{"Server room", "Isolation room"}[x.style]
		tag += " critical"
	}
	description := room + " " + x.name[len("VAV-"):]
	component := b.addDevice(trunk, &x.device, x.trunk(), (x.number-1)%boxesPerTrunk+1, description, "vav "+tag)
	component.Tag("ahuRef", x.ahu.name)
	if x.style == spelledOut {
		component.Set("templateName", "String", template)
	}
	addPoints(b, component, &x.device, x, boxPoints, controls{x.commands[:], x.command})
}

// pointOf finds an air handler's point by its role, unless a fault has removed or renamed it.
func (b *Building) pointOf(a *ahu, role string) *framework.Component {
	p := ahuPoints[slices.IndexFunc(ahuPoints, func(p point[*ahu]) bool { return p.names[0] == role })]
	return b.Station.Find(framework.RootOrd + "Drivers/BacnetNetwork/" + framework.Escape(a.name) + "/points/" + framework.Escape(p.names[a.style]))
}
