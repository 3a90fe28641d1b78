package equipment

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"

	"nmcp/internal/building/site"
	"nmcp/internal/building/station"
	"nmcp/internal/invalid"
)

// Discover finds the station's equipment, and writes or adds to its site file. A
// new one goes beside the config, which from then on names it as the server's.
func (st *Station) Discover(ctx context.Context) (*station.Discovery, error) {
	if !st.CanDiscover {
		return nil, invalid.Errorf("the site file of %s is not kept on this machine", st.Server)
	}
	defer st.service.sites.forget(st.Server)
	file, err := st.service.Sites.OnDisk(st.selection())
	if err != nil {
		return nil, err
	}
	if file.Path != "" {
		return st.service.Sites.Discover(ctx, st.selection(), file.Path, site.Options{})
	}
	found, err := st.discoverBesideConfig(ctx)
	if err != nil {
		return nil, err
	}
	if err := st.service.NameSiteFile(st.Server, filepath.Base(found.File)); err != nil {
		return nil, fmt.Errorf("%s is written, but has yet to be named as site in the config of %s: %w", found.File, st.Server, err)
	}
	return found, nil
}

var unfitForFiles = regexp.MustCompile(`[^\pL\pN_-]+`)

// discoverBesideConfig takes up a file that an earlier server of this name has left, if it is of the same station.
func (st *Station) discoverBesideConfig(ctx context.Context) (*station.Discovery, error) {
	configFile, err := st.service.ConfigFile()
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(filepath.Dir(configFile), 0o700); err != nil {
		return nil, err
	}
	stem := filepath.Join(filepath.Dir(configFile), unfitForFiles.ReplaceAllString(st.Server, "-"))
	path := stem + ".site.yaml"
	for number := 2; ; number++ {
		_, missing := os.Stat(path)
		found, err := st.service.Sites.Discover(ctx, st.selection(), path, site.Options{})
		if missing != nil || !errors.Is(err, site.ErrOptions) {
			return found, err
		}
		path = fmt.Sprintf("%s-%d.site.yaml", stem, number)
	}
}

// Import fills the site file from a mechanical schedule.
func (st *Station) Import(ctx context.Context, name string, data []byte, options site.ImportOptions) (*station.Imported, error) {
	return st.service.Sites.ImportData(ctx, st.selection(), name, data, options)
}
