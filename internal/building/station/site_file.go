package station

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"nmcp/internal/building/site"
	"nmcp/internal/files"
	"nmcp/internal/invalid"
	"nmcp/internal/servers"
	"nmcp/internal/table"
)

// SiteFile is a site file as it is on disk.
type SiteFile struct {
	*site.Site
	// Path is empty for a site that nmcp discovers by itself, such as the simulator's.
	Path string
	// server is the one whose settings name the file, if any do.
	server string
}

// Open reads the selected site file. It calls no station, unless nothing names a file.
func (s *Sites) Open(ctx context.Context, selection servers.Selection) (*SiteFile, error) {
	path, server, err := s.sitePath(selection)
	if err != nil {
		return nil, err
	}
	if path != "" {
		loaded, err := loadSite(path)
		if errors.Is(err, fs.ErrNotExist) {
			return nil, invalid.Errorf("there is no site file %s; `nmcp site discover` makes one", path)
		}
		return &SiteFile{Site: loaded, Path: path, server: server}, err
	}
	found, err := s.Site(ctx, selection)
	if err == nil && found == nil {
		err = invalid.Errorf("the station has no site file; `nmcp site discover` makes one, to pass as --site or to name as site in the config")
	}
	return &SiteFile{Site: found}, err
}

// OnDisk is Open, but never calls a station. Its Site is nil if no file is named, or if that has yet to be written.
func (s *Sites) OnDisk(selection servers.Selection) (*SiteFile, error) {
	path, server, err := s.sitePath(selection)
	file := &SiteFile{Path: path, server: server}
	if err != nil || path == "" {
		return file, err
	}
	file.Site, err = loadSite(path)
	if errors.Is(err, fs.ErrNotExist) {
		return file, nil
	}
	return file, invalid.Wrap(err)
}

// sitePath is the file of --site, or else the one that the selected server's settings name.
func (s *Sites) sitePath(selection servers.Selection) (path, server string, err error) {
	if selection.SiteFile != "" || selection.InProcess() {
		return selection.SiteFile, "", nil
	}
	settings, err := s.Config()
	if err != nil {
		return "", "", err
	}
	var names, paths []string
	for _, server := range settings.Servers {
		if server.Site != "" && (selection.Server == "" || selection.Server == server.Name) {
			names = append(names, server.Name)
			paths = append(paths, server.Site)
		}
	}
	switch len(paths) {
	case 0:
		return "", "", nil
	case 1:
		return paths[0], names[0], nil
	}
	return "", "", invalid.Errorf("%s and %s both have site files; choose one with --server", names[0], names[1])
}

// openToEdit is Open for a command that writes the file.
func (s *Sites) openToEdit(ctx context.Context, selection servers.Selection) (*SiteFile, error) {
	file, err := s.Open(ctx, selection)
	if err == nil && file.Path == "" {
		return nil, invalid.Errorf("there is no site file to change; write one with `nmcp site discover -o FILE`, and pass --site FILE")
	}
	return file, err
}

// save replaces the file, unless someone has changed it since it was read.
func (f *SiteFile) save(edited *site.Site) error {
	if bytes.Equal(edited.YAML(), f.YAML()) {
		return nil
	}
	info, err := os.Stat(f.Path)
	if err != nil {
		return err
	}
	current, err := files.ReadYAML(f.Path)
	if err != nil {
		return err
	}
	if !bytes.Equal(current, f.YAML()) {
		return fmt.Errorf("%s was changed by something else meanwhile, and is left as it is; run this again", f.Path)
	}
	if err := files.Replace(f.Path, edited.YAML(), info.Mode().Perm()); err != nil {
		return err
	}
	f.Site = edited
	return nil
}

// Imported is a schedule that has been written into a site file.
type Imported struct {
	*site.Import
	File string `json:"file"`
}

// Import fills the selected site file from the mechanical schedule at a path.
func (s *Sites) Import(ctx context.Context, selection servers.Selection, path string, options site.ImportOptions) (*Imported, error) {
	data, err := files.ReadUpTo(path, table.MaxSize+1)
	if err != nil {
		return nil, invalid.Wrap(err)
	}
	return s.ImportData(ctx, selection, filepath.Clean(path), data, options)
}

// ImportData is Import for a schedule that has been read, such as an upload.
func (s *Sites) ImportData(ctx context.Context, selection servers.Selection, name string, data []byte, options site.ImportOptions) (*Imported, error) {
	file, err := s.openToEdit(ctx, selection)
	if err != nil {
		return nil, err
	}
	result, err := file.Import(name, data, options)
	if err != nil {
		return nil, err
	}
	return &Imported{Import: result, File: file.Path}, file.save(result.Site)
}
