// Package building teaches the language about buildings. Its subpackages hold
// the rest of what nmcp knows of them: site for equipment and roles, niagara for
// stations, and sim for the simulated station.
package building

import (
	"maps"
	"sync"

	"nmcp/internal/building/names"
	"nmcp/internal/building/niagara"
	"nmcp/internal/building/site"
	"nmcp/internal/expression"
	"nmcp/steps"
)

var installed sync.Once

// Install gives the language the functions that read a station's values, the formats
// of names, and the type of `site`. Call it before any plan, profile or config is loaded. Further
// calls do nothing.
func Install() {
	installed.Do(func() {
		language := niagara.Language()
		maps.Copy(language.Functions, percentFunctions())
		language.Functions["roleWords"] = roleWords
		expression.Extend(language)
		steps.DeclareFormats(names.Equipment, names.Role, names.Point, names.Folder)
		// The type is built on first use, which spares most commands from parsing the roles.
		steps.DeclareSite(sync.OnceValue(func() expression.Type { return expression.TypeOf(site.ValueSchema()) }))
	})
}
