#!/usr/bin/perl
use strict;
use warnings;
use List::Util 'max';

my %count;
while (<>) {
  my @words = split;
  $count{"@words[$_ - 1, $_]"}++ for 1 .. $#words;
}
my $most = max values %count;
print "$_\t$most\n" for sort grep { $count{$_} == $most } keys %count;
