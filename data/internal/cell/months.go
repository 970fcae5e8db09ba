package cell

import (
	"strings"
	"unicode/utf8"
)

const weekdayNames = "monday tuesday wednesday thursday friday saturday sunday"

// monthNames has a line for each language, and another where dates use the genitive. The first line that matches counts.
var monthNames = []string{
	"january february march april may june july august september october november december",
	"januar februar märz april mai juni juli august september oktober november dezember",
	"jänner feber mrz april mai juni juli august september oktober november desember",
	"janvier février mars avril mai juin juillet août septembre octobre novembre décembre",
	"janvier fevrier mars avril mai juin juillet aout septembre octobre novembre decembre", //nolint:misspell // French without its accents
	"enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre",
	"janeiro fevereiro março abril maio junho julho agosto setembro outubro novembro dezembro",
	"gennaio febbraio marzo aprile maggio giugno luglio agosto settembre ottobre novembre dicembre",
	"januari februari maart april mei juni juli augustus september oktober november december",
	"januari februari mrt april maj juni juli augusti september oktober november december",
	"januar februar marts april maj juni juli august september oktober november december",
	"januari februari maret april mei juni juli agustus september oktober november desember",
	"tammikuuta helmikuuta maaliskuuta huhtikuuta toukokuuta kesäkuuta heinäkuuta elokuuta syyskuuta lokakuuta marraskuuta joulukuuta",
	"ocak şubat mart nisan mayıs haziran temmuz ağustos eylül ekim kasım aralık",
	"styczeń luty marzec kwiecień maj czerwiec lipiec sierpień wrzesień październik listopad grudzień",
	"stycznia lutego marca kwietnia maja czerwca lipca sierpnia września października listopada grudnia",
	"январь февраль март апрель май июнь июль август сентябрь октябрь ноябрь декабрь",
	"января февраля марта апреля мая июня июля августа сентября октября ноября декабря",
}

// month returns the month that the token names, from 1, or 0.
func (t token) month() int {
	for _, names := range monthNames {
		if month := t.abbreviates(names); month > 0 {
			return month
		}
	}
	return 0
}

// abbreviates returns the place, from 1, of the name that the token is or is three or more letters of, or 0.
func (t token) abbreviates(names string) (place int) {
	if t.digits || utf8.RuneCountInString(t.text) < 3 {
		return 0
	}
	for rest := names; rest != ""; {
		var name string
		name, rest, _ = strings.Cut(rest, " ")
		if place++; len(t.text) <= len(name) && strings.EqualFold(t.text, name[:len(t.text)]) {
			return place
		}
	}
	return 0
}
