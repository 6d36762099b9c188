#!/bin/sh
# Generates the README's images. Run it in this directory.
set -e
asciikmeans export blobs --seed 33 --init points -o run.gif --force
asciikmeans export photo --seed 1 -o photo.png --force
asciikmeans export digits --seed 1 --best -o digits.png --force
asciikmeans export tilted --seed 1 --best --algorithm gmm -o mixture.png --force
asciikmeans export classic --step 4 --style plot -o slide.png --force
