#!/usr/bin/env bash
# What ./run demo shows. Usage: demo.sh PROGRAM_FOLDER OUTPUT_FOLDER
set -euo pipefail
PATH=$(realpath "$1"):$PATH
samples=$(realpath "$(dirname "$0")/samples")
mkdir -p "$2"
cd "$2"

show() { printf '\n$ %s\n' "$*"; "$@"; }

fashion=/usr/share/datasets/fashion-mnist
show bifolio info
show bifolio images train $fashion --out fashion.safetensors --epochs 8 --report training.html
show bifolio images evaluate $fashion --model fashion.safetensors --report evaluation.html
show bifolio images predict $fashion/t10k-images-idx3-ubyte.gz --model fashion.safetensors | sed -n 1,8p

printf '\n== Classifying library records. The sample was written for this demo and is model-labelled.\n'
show bifolio classify train "$samples/records.tsv" --text title,keywords --label clc --scheme clc \
  --out records.safetensors --report records.html
show bifolio classify predict "$samples/new_records.tsv" --model records.safetensors

printf '\nThe models and the HTML reports are in %s\n' "$2"
