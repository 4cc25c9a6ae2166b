#!/bin/sh
tr -cs 'A-Za-z' '\n' < "parts/$1" | tr 'A-Z' 'a-z' | grep . | sort | uniq -c > "counts/$1"
