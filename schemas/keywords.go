package schemas

import (
	"regexp"
	"slices"
	"strings"

	"nmcp/internal/value"
)

// shape is what a keyword's value must be, in the words of a message.
type shape string

const (
	aSchema      shape = "a schema"
	schemaList   shape = "a list of one or more schemas"
	schemaMap    shape = "a mapping of names to schemas"
	aNumber      shape = "a number"
	aPositive    shape = "a number above 0"
	aCount       shape = "a whole number, 0 or more"
	aBoolean     shape = "true or false"
	aString      shape = "a string"
	aList        shape = "a list"
	nameList     shape = "a list of names"
	nameListMap  shape = "a mapping of names to lists of names"
	typeNames    shape = "a JSON type or a list of them"
	anything     shape = "any value"
	aReference   shape = "a reference"
	aDefinitions shape = "a mapping of definitions"
	// identifier keywords are removed once references have been resolved.
	identifier shape = "an identifier"
)

type keyword struct {
	shape shape
	// about is the only JSON type that the keyword applies to, if there is just one.
	about string
}

// keywords are those of draft 2020-12. Older spellings are rewritten by upgrade.
var keywords = map[string]keyword{
	"$schema": {shape: identifier}, "$id": {shape: identifier}, "id": {shape: identifier}, "$vocabulary": {shape: identifier},
	"$anchor": {shape: identifier}, "$dynamicAnchor": {shape: identifier}, "$recursiveAnchor": {shape: identifier},
	"$ref": {shape: aReference}, "$defs": {shape: aDefinitions}, "definitions": {shape: aDefinitions},

	"type": {shape: typeNames}, "enum": {shape: aList}, "const": {shape: anything}, "format": {shape: aString},
	"allOf": {shape: schemaList}, "anyOf": {shape: schemaList}, "oneOf": {shape: schemaList},
	"not": {shape: aSchema}, "if": {shape: aSchema}, "then": {shape: aSchema}, "else": {shape: aSchema},

	"minimum": {aNumber, "number"}, "exclusiveMinimum": {aNumber, "number"}, "multipleOf": {aPositive, "number"},
	"maximum": {aNumber, "number"}, "exclusiveMaximum": {aNumber, "number"},

	"minLength": {aCount, "string"}, "maxLength": {aCount, "string"}, "pattern": {aString, "string"},

	"items": {aSchema, "array"}, "prefixItems": {schemaList, "array"}, "unevaluatedItems": {aSchema, "array"},
	"minItems": {aCount, "array"}, "maxItems": {aCount, "array"}, "uniqueItems": {aBoolean, "array"},
	"contains": {aSchema, "array"}, "minContains": {aCount, "array"}, "maxContains": {aCount, "array"},

	"properties": {schemaMap, "object"}, "patternProperties": {schemaMap, "object"}, "required": {nameList, "object"},
	"additionalProperties": {aSchema, "object"}, "unevaluatedProperties": {aSchema, "object"},
	"propertyNames": {aSchema, "object"}, "minProperties": {aCount, "object"}, "maxProperties": {aCount, "object"},
	"dependentRequired": {nameListMap, "object"}, "dependentSchemas": {schemaMap, "object"},

	"title": {shape: aString}, "description": {shape: aString}, "$comment": {shape: aString},
	"default": {shape: anything}, "examples": {shape: aList},
	"deprecated": {shape: aBoolean}, "readOnly": {shape: aBoolean}, "writeOnly": {shape: aBoolean},
	"contentEncoding": {shape: aString}, "contentMediaType": {shape: aString}, "contentSchema": {shape: aSchema},
}

var (
	jsonTypes = []string{"array", "boolean", "integer", "null", "number", "object", "string"}

	choices     = []string{"anyOf", "oneOf"}
	extraFields = []string{"additionalProperties", "unevaluatedProperties"}
	// inPlace keywords apply a schema to the same value, not to a part of it.
	inPlace = []string{"allOf", "anyOf", "oneOf", "not", "if", "then", "else", "dependentSchemas"}

	// formats are those that are checked, then those that only describe.
	formats = strings.Fields(`date date-or-time date-time duration email hostname ipv4 ipv6 iri iri-reference json-pointer period regex
		relative-json-pointer semver time time-of-day uri uri-reference uri-template uuid
		binary byte double float idn-email idn-hostname int32 int64 password table`)

	// commonMistakes maps words from other languages to the JSON Schema keyword or type that was meant.
	commonMistakes = map[string]string{
		"min": "minimum", "max": "maximum", "choices": "enum", "options": "enum", "regex": "pattern",
		"int": "integer", "float": "number", "double": "number", "bool": "boolean", "str": "string", "text": "string",
		"list": "array", "map": "object", "dict": "object",
	}
)

// fits reports whether v has this shape, without looking at its elements.
func (s shape) fits(v any) bool {
	number, isNumber := value.Float(v)
	switch s {
	case aSchema:
		return typeName(v) == "object" || typeName(v) == "boolean"
	case schemaList:
		return len(asList(v)) > 0
	case schemaMap, aDefinitions:
		return typeName(v) == "object"
	case aNumber:
		return isNumber
	case aPositive:
		return number > 0
	case aCount:
		count, isWhole := v.(int)
		return isWhole && count >= 0
	case aBoolean:
		return typeName(v) == "boolean"
	case aString, aReference:
		return typeName(v) == "string"
	case aList:
		return typeName(v) == "array"
	case nameList:
		return typeName(v) == "array" && len(texts(v)) == len(asList(v))
	case nameListMap:
		return typeName(v) == "object" && !slices.ContainsFunc(sortedKeys(asObject(v)), func(name string) bool {
			return !nameList.fits(asObject(v)[name])
		})
	case typeNames:
		return aString.fits(v) || nameList.fits(v) && len(asList(v)) > 0
	}
	return true
}

// subschemas are the schemas under one keyword of a normalized node, other than true and false.
func subschemas(node object, key string) (children []object) {
	var candidates []any
	switch keywords[key].shape {
	case aSchema:
		candidates = []any{node[key]}
	case schemaList:
		candidates = asList(node[key])
	case schemaMap:
		for _, name := range sortedKeys(asObject(node[key])) {
			candidates = append(candidates, asObject(node[key])[name])
		}
	}
	for _, candidate := range candidates {
		if child, ok := candidate.(object); ok {
			children = append(children, child)
		}
	}
	return children
}

func matchingPatterns(node object, name string) (found []object) {
	patterns := asObject(node["patternProperties"])
	for _, pattern := range sortedKeys(patterns) {
		if matched, _ := regexp.MatchString(pattern, name); matched {
			found = append(found, asObject(patterns[pattern]))
		}
	}
	return found
}
