/* libyaml's bare event loop over a file, which is the least that reading YAML through it can take.
 */
#include <stdio.h>
#include <yaml.h>

int main(int argc, char **argv)
{
    yaml_parser_t parser;
    yaml_event_t event;
    long count = 0;
    FILE *file = argc == 2 ? fopen(argv[1], "rb") : NULL;
    if (!file || !yaml_parser_initialize(&parser))
        return 1;
    yaml_parser_set_input_file(&parser, file);
    while (yaml_parser_parse(&parser, &event) && event.type != YAML_NO_EVENT) {
        yaml_event_delete(&event);
        count++;
    }
    int failed = parser.error != YAML_NO_ERROR;
    yaml_parser_delete(&parser);
    printf("%ld events\n", count);
    return fclose(file) != 0 || failed;
}
