package runs

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"nmcp/internal/files"
	"nmcp/internal/invalid"
	"nmcp/internal/report"
)

const maxProjectName = 200

// ProjectNames keeps the name at the head of reports. A name belongs to
// a station, so that one building's never heads another's report.
type ProjectNames struct {
	StateDir func() (string, error)
}

// Get gives the name for a report on those tests. It is "" if they have none, or different ones.
func (p *ProjectNames) Get(tests ...*report.Report) (string, error) {
	paths, err := p.paths(tests)
	if err != nil {
		return "", err
	}
	var name string
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err != nil {
			return "", err
		}
		if name != "" && len(text) > 0 && string(text) != name {
			return "", nil
		}
		name = cmp.Or(name, string(text))
	}
	return name, nil
}

// Set names the project of the stations that those tests ran on.
func (p *ProjectNames) Set(name string, tests ...*report.Report) error {
	name = strings.TrimSpace(name)
	if utf8.RuneCountInString(name) > maxProjectName {
		return invalid.Errorf("a project's name may have %d characters", maxProjectName)
	}
	paths, err := p.paths(tests)
	if err != nil {
		return err
	}
	for _, path := range paths {
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			return err
		}
		if err := files.Replace(path, []byte(name), 0o600); err != nil {
			return err
		}
	}
	return nil
}

func (p *ProjectNames) paths(tests []*report.Report) (paths []string, err error) {
	dir, err := p.StateDir()
	if err != nil {
		return nil, err
	}
	for _, test := range tests {
		for _, run := range test.Runs {
			paths = append(paths, filepath.Join(dir, "projects", run.StationKey))
		}
	}
	return paths, nil
}
