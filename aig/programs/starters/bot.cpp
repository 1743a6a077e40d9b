// A bot for aig. Try it with: aig play THE_GAME THIS_FILE
// To see what it is sent:     aig protocol THE_GAME
//
// Your part is `decide`. Only answers may go to stdout. Debug with std::cerr, not std::cout.

#include <cstdlib>
#include <iostream>
#include <random>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

// A JSON value, as in turn["sight"]["ball_y"].number() or turn["events"][0]["type"].string().
// It points into the line that it came in, so copy out whatever you keep for a later turn.
struct Json {
    std::string_view text;    // The value as it was sent, which is also how to send it back.
    std::string_view key;     // Its name, if it is a member of an object.
    std::vector<Json> items;  // Those of an array, or the members of an object.

    bool is_null() const { return text == "null"; }
    bool is_array() const { return text[0] == '['; }
    bool boolean() const { return text == "true"; }
    double number() const { return std::strtod(text.data(), nullptr); }
    std::string string() const;
    bool has(std::string_view name) const;
    const Json& operator[](std::string_view name) const;
    const Json& operator[](int index) const { return items.at(index); }
};

Json start;  // The first message: the game, its options and commands, and your seat and seed.
std::mt19937 rng;

// This plays at random. To do better, look at turn["sight"] and turn["events"].
// It returns a command as JSON, so a name needs its quotes: R"("GO_UP")".
std::string decide(const Json& turn) {
    const Json& commands = turn.has("legal") ? turn["legal"] : start["commands"];
    if (commands.is_array()) {
        return std::string(commands.items[rng() % commands.items.size()].text);
    }
    // In this game a command is a few numbers, each within a range.
    std::string command;
    for (const Json& range : commands.items) {
        double low = range[0].number(), high = range[1].number();
        double value = low + (high - low) * (rng() / 4294967296.0);
        command += command.empty() ? "{\"" : ",\"";
        command += std::string(range.key) + "\":" + std::to_string(value);
    }
    return command + "}";
}

// You need not change anything below this line.

bool Json::has(std::string_view name) const {
    for (const Json& item : items) {
        if (item.key == name) return true;
    }
    return false;
}

const Json& Json::operator[](std::string_view name) const {
    for (const Json& item : items) {
        if (item.key == name) return item;
    }
    throw std::out_of_range("There is no " + std::string(name) + " in " + std::string(text));
}

std::string Json::string() const {
    std::string result;
    for (size_t at = 1; at + 1 < text.size(); at++) {
        if (text[at] != '\\') {
            result += text[at];
        } else if (text[++at] == 'u') {
            result += char(std::stoi(std::string(text.substr(at + 1, 4)), nullptr, 16));
            at += 4;
        } else {
            size_t control = std::string_view("bfnrt").find(text[at]);
            result += control == std::string_view::npos ? text[at] : "\b\f\n\r\t"[control];
        }
    }
    return result;
}

void skip_separators(const char*& at) {
    while (*at == ' ' || *at == ',' || *at == ':') at++;
}

// Reads the value that begins at `at`, and moves `at` past it.
Json parse(const char*& at) {
    skip_separators(at);
    const char* begin = at++;
    Json value;
    if (*begin == '"') {
        while (*at != '"') at += *at == '\\' ? 2 : 1;
        at++;
    } else if (*begin == '[' || *begin == '{') {
        for (skip_separators(at); *at != ']' && *at != '}'; skip_separators(at)) {
            std::string_view key = *begin == '{' ? parse(at).text : "\"\"";
            value.items.push_back(parse(at));
            value.items.back().key = key.substr(1, key.size() - 2);
        }
        at++;
    } else {
        while (*at && *at != ',' && *at != ']' && *at != '}' && *at != ' ') at++;
    }
    value.text = std::string_view(begin, at - begin);
    return value;
}

Json parse(const std::string& line) {
    const char* at = line.c_str();
    return parse(at);
}

int main() {
    std::ios::sync_with_stdio(false);
    std::string first_line, line;
    if (!std::getline(std::cin, first_line)) return 0;
    start = parse(first_line);
    rng.seed(static_cast<unsigned>(start["seed"].number()));
    std::cout << "\"ready\"" << std::endl;  // Unlike '\n', std::endl flushes.
    while (std::getline(std::cin, line)) {
        Json message = parse(line);
        if (message["type"].string() == "decide") std::cout << decide(message) << std::endl;
    }
}
