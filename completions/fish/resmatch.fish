# Completion for the resmatch commands. Each command tells what may come next: see resmatch(7).

function __resmatch_offers
    set -l words (commandline -opc | string replace -r '^~/' "$HOME/")
    set -l typed (commandline -ct)
    set -l plain (string unescape -- "$typed")
    set -l lines ($words[1] --complete $words[2..-1] "$plain" 2>/dev/null)
    if test "$lines[1]" = files
        # fish offers files, after --flag= too, for a command that it does not know.
        complete -C "__resmatch_no_such_command $typed"
    else
        string join -- \n $lines[2..-1]
    end
end

# This file is installed once for each command, so an earlier copy's rules are erased first.
for name in rm-load rm-match rm-grpcheck rm-plan rm-cancel rm-reconcile rm-list rm-drain rm-dispatch \
    rm-state rm-gen rm-sim rm-slim
    complete -c $name -e
    complete -c $name -f -a '(__resmatch_offers)'
end
