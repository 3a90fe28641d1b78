package chat

import (
	"cmp"
	"strings"

	"nmcp/internal/invalid"
	"nmcp/internal/library"
	"nmcp/planner"
)

// model is the given one, or else the configured one.
func (s *Service) model(given planner.Model) (planner.Model, error) {
	if given != nil {
		return given, nil
	}
	return s.NamedModel("")
}

// NamedModel is the configured provider's model of that name, or else the configured model.
func (s *Service) NamedModel(name string) (planner.Model, error) {
	loaded, err := s.Config()
	if err != nil {
		return nil, err
	}
	settings := loaded.LLM
	settings.Model = cmp.Or(name, settings.Model)
	model, err := planner.Open(settings)
	return model, invalid.Wrap(err)
}

// ModelName names the configured model, or says why it cannot be used. It sends nothing.
func (s *Service) ModelName() (string, error) {
	if _, err := s.NamedModel(""); err != nil {
		return "", err
	}
	loaded, err := s.Config()
	return loaded.LLM.Model, err
}

// ReadReplies is a model that gives the replies in those files, which were fetched by hand.
func ReadReplies(paths []string) (*planner.ByHand, error) {
	byHand := &planner.ByHand{}
	for _, file := range paths {
		source, err := library.ReadSource(file)
		if err != nil {
			return nil, err
		}
		if strings.TrimSpace(source.Text) == "" {
			return nil, invalid.Errorf("%s is empty; paste the model's whole reply into it", file)
		}
		byHand.Replies = append(byHand.Replies, source.Text)
	}
	return byHand, nil
}
