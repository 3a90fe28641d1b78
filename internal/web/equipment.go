package web

import (
	"errors"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"nmcp/internal/building/equipment"
	"nmcp/internal/invalid"
	"nmcp/internal/view"
)

// equipmentNotices stands where a run's ID would, for what is left to say after a discovery or an answer.
const equipmentNotices = "equipment"

// stationView is what every screen of the Equipment page has.
type stationView struct {
	*equipment.Station
	OnExports bool
	Notices   []string
}

func (r request) station() (stationView, error) {
	station, err := r.app.Equipment.Station(r.Context(), r.FormValue("server"))
	return stationView{Station: station, OnExports: r.app.Records.Selection.OnExports()}, err
}

// stationWithNotices is station for a whole page, which says once what the last action has done.
func (r request) stationWithNotices() (stationView, error) {
	station, err := r.station()
	station.Notices = r.notices.of(equipmentNotices)
	r.notices.keep(equipmentNotices, nil)
	return station, err
}

// At is an address on this station, with more of a query as names and values.
func (v stationView) At(path string, pairs ...string) verbatim {
	query := url.Values{}
	if len(v.Servers) > 1 {
		query.Set("server", v.Server)
	}
	for pair := range slices.Chunk(pairs, 2) {
		query.Set(pair[0], pair[1])
	}
	return verbatim(strings.TrimSuffix(path+"?"+query.Encode(), "?"))
}

// Form is the address of a playbook's form, filled in for a unit.
func (v stationView) Form(playbook string, pairs ...string) verbatim {
	return v.At("/playbooks/"+url.PathEscape(playbook), pairs...)
}

func equipmentPage(r request) (page, error) {
	station, err := r.stationWithNotices()
	if err != nil {
		return page{}, err
	}
	search := r.FormValue("search")
	data := struct {
		stationView
		Query   verbatim
		Found   []*equipment.Unit
		Nearest string
	}{stationView: station, Query: verbatim(search), Found: station.Search(search)}
	if len(data.Found) == 0 {
		data.Nearest = station.Nearest(search)
	}
	return page{Title: "Equipment", Section: "/equipment", Template: "equipment", Data: data}, nil
}

func discoverEquipment(r request) (reply, error) {
	station, err := r.station()
	if err != nil {
		return reply{}, err
	}
	found, err := station.Discover(r.Context())
	if err != nil {
		return reply{}, err
	}
	notices := []string{"Saved " + view.SiteCounts(found.Site) + " to " + found.File + "."}
	for _, gap := range found.Gaps() {
		notices = append(notices, "Not searched: "+gap.Ord+", "+gap.Reason+".")
	}
	if station.OnWorker && !found.Configured {
		notices = append(notices, "Start the worker again, so that runs have the site file too.")
	}
	r.notices.keep(equipmentNotices, notices)
	return goTo(string(station.At("/equipment"))), nil
}

// unitView is a unit's page, or one of the parts that it fetches, so that a slow station holds up no other.
type unitView struct {
	stationView
	Unit *equipment.Unit
	// Fault is why the part cannot be shown.
	Fault error

	Values  *equipment.Values
	Trend   *trendChart
	Tests   []equipment.Test
	Results []equipment.Result
}

// Down is set if the fault is that the station does not answer.
func (v unitView) Down() *equipment.DownError {
	down, _ := errors.AsType[*equipment.DownError](v.Fault)
	return down
}

func (r request) unit() (v unitView, err error) {
	v.stationView, err = r.station()
	if err != nil {
		return v, err
	}
	v.Unit, err = v.Station.Unit(r.FormValue("name"))
	return v, err
}

func unitPage(r request) (page, error) {
	v, err := r.unit()
	if err != nil {
		return page{}, err
	}
	v.Tests, err = v.Station.Tests(r.Context(), v.Unit)
	return page{Title: v.Unit.Name, Section: "/equipment", Template: "unit", Data: v}, err
}

// unitPart makes an action of a function that fills in one part of a unit's page.
func unitPart(template string, fill func(request, *unitView) error) func(request) (reply, error) {
	return func(r request) (reply, error) {
		v, err := r.unit()
		if err != nil {
			return reply{}, err
		}
		v.Fault = fill(r, &v)
		return reply{template: template, data: v}, nil
	}
}

func readValues(r request, v *unitView) (err error) {
	v.Values, err = v.Station.Values(r.Context(), v.Unit)
	return err
}

func readResults(r request, v *unitView) (err error) {
	v.Results, err = v.Station.Results(r.Context(), v.Unit)
	return err
}

func readTrend(r request, v *unitView) error {
	const mostHours = 31 * 24
	hours, err := strconv.Atoi(r.FormValue("hours"))
	if err != nil || hours < 1 || hours > mostHours {
		return invalid.Errorf("a trend covers from an hour to 31 days")
	}
	trend, err := v.Station.Trend(r.Context(), v.Unit, r.FormValue("history"), time.Duration(hours)*time.Hour)
	if err != nil {
		return err
	}
	v.Trend = newTrendChart(trend)
	return nil
}
