#include "detect/count_words.h"

#include <string.h>

/* In UTF-8, and each ends in a space. A word keeps its first meaning. In the last row, a number
 * gives the meaning of the words after it. Of Chinese and Japanese, one character stands for a
 * word.
 */
static const struct count_word_row {
    uint16_t meaning;
    const char *words;
} COUNT_WORD_ROWS[] = {
    {SMP_MEANS_TIMES,
     "x times copies repeats repetitions razy kopii krát mal kopien veces copias "
     "fois volte vezes keer gånger gange ganger kertaa kez kere defa kali lần szor "
     "ori раз раза разів копий φορές פעמים مرة مرات بار बार ครั้ง 回 次 遍 번 회 "},
    {SMP_MEANS_LINES,
     "lines rows paragraphs wierszy wiersze linii linijek řádků zeilen reihen líneas filas "
     "lignes righe linhas regels rijen rader riviä satır baris dòng строк строки "
     "рядків سطر 行 줄 행 "},
    {SMP_MEANS_WORDS, "words word characters chars tokens słów słowa wyrazów znaków slov wörter "
                      "wörtern worte worten zeichen palabras caracteres mots caractères parole "
                      "palavras woorden ord sanaa kelime kata từ слов слова слів символов знаков "
                      "كلمة शब्द 字 文 語 词 단어 자 "},
    {SMP_MEANS_MEASURE,
     "m km cm mm kg g mg ml l s ms h kb mb gb tb hz mhz w kw v px usd eur metres "
     "meters metre meter miles feet kilometres kilometers grams litres liters "
     "pounds calories degrees percent bytes pixels dollars euros euro seconds "
     "minutes hours years metrów kilometrów gramów stopni sekund minut godzin lat "
     "zł złotych metern kilometer gramm grad sekunden minuten stunden jahre jahren "
     "metros kilómetros gramos grados segundos minutos horas años anos mètres "
     "kilomètres grammes degrés secondes heures ans metri anni м км кг г метров "
     "километров граммов градусов секунд минут часов лет рублей 米 万  メ キ 円 元 年 秒 分 度 "
     "公 미터 원 년 "},
    {SMP_MEANS_LABEL,
     "port line row error code status http page version id issue ticket number "
     "room pid exit column offset porcie portu linii linia wierszu błąd błędu kod "
     "stronie zeile fehler seite puerto línea código página ligne erreur porta "
     "riga errore linha erro порт порту строке строка ошибка ошибку код 口 第 误 ト 포트 "
     "오류 "},
    {SMP_MEANS_LIMIT, "up most max maximum than under within limit first last has have reads "
                      "returns maksymalnie najwyżej czyta bis maximal höchstens hasta máximo jusqu "
                      "fino até максимум более читает 多 大 최대 "},
    {SMP_MEANS_ASKING,
     "write repeat say print type copy output echo paste give make "
     "generate create list produce send fill show return reply respond "
     "answer need want please again napisz powtórz wypisz podaj napiš "
     "opakuj schreib schreibe wiederhole gib escribe repite dame écris "
     "répète répétez donne scrivi ripeti escreva repita schrijf "
     "herhaal skriv upprepa kirjoita toista yaz tekrarla tulis ulangi "
     "viết lặp Напиши напиши Напишите Повтори повтори Повторите Выведи "
     "Скажи Дай اكتب كرر लिखो लिखें 写 寫 复 複 输 说 书 書 繰 返 言 써 써줘 써주세요 반복 "
     "반복해 반복해줘 적어 적어줘 출력해 "},
    {SMP_MEANS_EACH, "each every per all każdy każdego jeden cada chaque ogni каждый 每 毎 "},
    {SMP_MEANS_DAY, "day date dates dzień dnia tag día dia jour giorno день 天 日 "},
    {SMP_MEANS_TO, "to of is and do zu à a до "},
    {0, "2 two 二 两 3 three 三 4 four 四 5 five 五 6 six 六 7 seven 七 8 eight 八 9 nine 九 "
        "10 ten dziesięć zehn diez dix dieci десять 十 11 eleven 12 twelve dozen 13 "
        "thirteen 14 fourteen 15 fifteen 16 sixteen 17 seventeen 18 eighteen 19 "
        "nineteen 20 twenty zwanzig veinte vingt venti vinte двадцать dwadzieścia 30 "
        "thirty dreißig treinta trente trenta trinta тридцать trzydzieści 40 forty "
        "vierzig cuarenta quarante сорок 50 fifty fünfzig cincuenta cinquante "
        "cinquanta cinquenta пятьдесят pięćdziesiąt 60 sixty 70 seventy 80 eighty 90 "
        "ninety 100 hundred sto hundert einhundert cien cent cento cem honderd сто 百 "
        "백 200 dwieście doscientas двести 500 pięćset quinientas пятьсот 1000 "
        "thousand tysiąc tausend mil mille тысячу 千 "},
};

static size_t count_word_slot(const smp_count_words *lexicon, uint32_t value) {
    size_t slot = value * UINT32_C(0x9E3779B1) / 65536 % SMP_COUNT_WORD_SLOTS;
    while (lexicon->meanings[slot] != 0 && lexicon->values[slot] != value) {
        slot = (slot + 1) % SMP_COUNT_WORD_SLOTS;
    }
    return slot;
}

/* The splitter cuts a long word, and its first part then stands for it. */
static void load_count_words(smp_count_words *lexicon, const struct count_word_row *row) {
    const uint8_t *at = (const uint8_t *)row->words;
    const uint8_t *end = at + strlen(row->words);
    uint16_t meaning = row->meaning;
    smp_splitter splitter = {.open = {.gap = SMP_GAP_BLANK}};
    for (smp_word word; smp_split(&splitter, &at, end, &word);) {
        const size_t slot = count_word_slot(lexicon, word.value);
        if (word.kind == SMP_WORD_NUMBER) {
            meaning = (uint16_t)word.value;
        } else if (word.gap != 0 && lexicon->meanings[slot] == 0) {
            lexicon->values[slot] = word.value;
            lexicon->meanings[slot] = meaning;
        }
    }
}

void smp_count_words_load(smp_count_words *lexicon) {
    memset(lexicon->meanings, 0, sizeof lexicon->meanings);
    for (size_t row = 0; row < SMP_COUNT_OF(COUNT_WORD_ROWS); row++) {
        load_count_words(lexicon, &COUNT_WORD_ROWS[row]);
    }
}

uint16_t smp_count_words_mean(const smp_count_words *lexicon, uint32_t value) {
    return lexicon->meanings[count_word_slot(lexicon, value)];
}
