package formula

import (
	"math/big"
	"strings"
)

// A unit is a multiple of the first unit of its dimension.
type unit struct {
	dimension string
	factor    *big.Rat
}

var units = func() map[string]*unit {
	table := map[string]*unit{}
	for line := range strings.Lines(`length 1 m meter metre
		length 1000 km kilometer kilometre
		length 0.01 cm centimeter centimetre
		length 0.001 mm millimeter millimetre
		length 0.0254 in inch inches
		length 0.3048 ft foot feet
		length 0.9144 yd yard
		length 1609.344 mi mile
		mass 1 g gram
		mass 1000 kg kilogram
		mass 0.001 mg milligram
		mass 0.000001 mcg microgram
		pound 1 lb pound
		pound 0.0625 oz ounce
		volume 1 l liter litre
		volume 0.001 ml milliliter millilitre
		volume 0.1 dl deciliter decilitre
		gallon 1 gal gallon
		gallon 0.25 qt quart
		gallon 0.125 pint
		gallon 0.0625 cup
		time 1 s sec second
		time 0.001 millisecond
		time 60 min minute
		time 3600 h hr hour
		time 86400 day
		time 604800 week
		month 1 month
		month 12 yr year
		dollar 1 dollar usd
		dollar 0.01 cent
		euro 1 euro eur
		yen 1 yen
		yuan 1 yuan
		rupee 1 rupee
		celsius 1 celsius
		fahrenheit 1 fahrenheit
		radian 1 rad radian
		am 1 am
		pm 1 pm`) {
		fields := strings.Fields(line)
		factor, _ := new(big.Rat).SetString(fields[1])
		for _, name := range fields[2:] {
			table[name] = &unit{fields[0], factor}
		}
	}
	return table
}()

var (
	// These are units even straight after a number, where other letters are variables.
	attachedUnits = setOf("cm mm km kg ml ft mph kph lb lbs oz am pm")
	speeds        = map[string][]string{"mph": {"mi", "per", "h"}, "kph": {"km", "per", "h"}, "kmh": {"km", "per", "h"}}
	labelMarks    = map[string]string{"percent": "%", "pct": "%", "degree": `\degree`, "degrees": `\degree`, "deg": `\degree`}
	scales        = map[string]int64{"dozen": 12, "hundred": 100, "thousand": 1e3, "lakh": 1e5, "million": 1e6, "crore": 1e7, "billion": 1e9, "trillion": 1e12}
	powers        = map[string]int{"square": 2, "sq": 2, "cubic": 3, "cu": 3}

	numberWords = func() map[string]*big.Rat {
		table := map[string]*big.Rat{}
		for i, w := range strings.Fields("zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen") {
			table[w] = big.NewRat(int64(i), 1)
		}
		for i, w := range strings.Fields("twenty thirty forty fifty sixty seventy eighty ninety") {
			table[w] = big.NewRat(int64(20+10*i), 1)
		}
		return table
	}()
)

// findUnit returns the unit with a name in the singular or plural, or nil.
func findUnit(word string) *unit {
	if speeds[word] != nil {
		return units["mi"]
	}
	if singular := strings.TrimSuffix(word, "s"); units[word] == nil && len(singular) > 1 {
		return units[singular]
	}
	return units[word]
}

// IsUnit reports whether a word of prose, coming after a number, belongs to
// its value: a unit, "percent", or a scale such as "million".
func IsUnit(word string) bool {
	word = strings.ToLower(word)
	return len(word) > 1 && word != "in" && (findUnit(word) != nil || labelMarks[word] != "" || scales[word] != 0 || powers[word] != 0)
}

// IsName reports whether letters spell a function or a constant in plain text.
func IsName(letters string) bool { return functions[letters] != nil || plainCommands[letters] != "" }
